const { GetObjectCommand, S3Client } = require("@aws-sdk/client-s3");

const s3 = new S3Client({ endpoint: process.env.SERVICE_URL, forcePathStyle: true });
exports.main = async ({ name }) => {
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: "words", Key: "word" }));
  return { greeting: `${await Body.transformToString()}, ${name}` };
};
