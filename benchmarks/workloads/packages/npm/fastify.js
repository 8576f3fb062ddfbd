const app = require("fastify")({ logger: true });

app.post("/", async (request) => ({ greeting: `Hello, ${request.body.name}` }));
app.listen({ port: 3000 });
