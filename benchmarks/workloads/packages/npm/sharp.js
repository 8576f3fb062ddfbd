const sharp = require("sharp");

exports.main = async ({ name }) => {
  const create = { width: 64, height: 64, channels: 3, background: "red" };
  const picture = await sharp({ create }).resize(16).png().toBuffer();
  const { width } = await sharp(picture).metadata();
  return { greeting: width === 16 && `Hello, ${name}` };
};
