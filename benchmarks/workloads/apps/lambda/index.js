// Counts the words of an object in S3.
const { GetObjectCommand, S3Client } = require("@aws-sdk/client-s3");

const s3 = new S3Client({ endpoint: process.env.S3_URL, forcePathStyle: true });

exports.handler = async (event) => {
  const { key } = JSON.parse(event.body);
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: "documents", Key: key }));
  const words = (await Body.transformToString()).split(" ").length;
  return { statusCode: 200, body: JSON.stringify({ key, words }) };
};
