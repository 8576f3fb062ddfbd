const bcrypt = require("bcryptjs");

exports.main = async ({ name = "world" }) => {
  const hash = await bcrypt.hash(name, 4);
  return { greeting: (await bcrypt.compare(name, hash)) && `Hello, ${name}`, id: hash };
};
