const { json } = require("node:stream/consumers");
const Koa = require("koa");

const app = new Koa();
app.use(async (context) => {
  const { name } = context.method === "POST" ? await json(context.req) : {};
  context.body = { greeting: `Hello, ${name}` };
});
app.listen(3000);
