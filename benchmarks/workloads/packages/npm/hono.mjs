import { Hono } from "hono";

const app = new Hono();
app.post("/", async (context) => context.json({ greeting: `Hello, ${(await context.req.json()).name}` }));
export default app;
