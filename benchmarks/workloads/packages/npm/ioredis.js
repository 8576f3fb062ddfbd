const Redis = require("ioredis");

const redis = new Redis(process.env.REDIS_URL);
exports.main = async ({ name }) => {
  await redis.set("ioredis", `Hello, ${name}`);
  return { greeting: await redis.get("ioredis") };
};
