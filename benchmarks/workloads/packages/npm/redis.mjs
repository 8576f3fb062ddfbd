import { createClient } from "redis";

const client = await createClient({ url: process.env.REDIS_URL })
  .on("error", (error) => console.error(error))
  .connect();

export async function main({ name }) {
  await client.set("redis", `Hello, ${name}`);
  return { greeting: await client.get("redis") };
}
