// Serves the Lambda handler of the working folder with no platform, and gives it the request's body as its event's.
const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

const { handler } = require(process.cwd());
createServer(async (request, response) => {
  const { statusCode, body } = await handler({ body: await text(request) });
  response.writeHead(statusCode).end(body);
}).listen(process.env.PORT, "127.0.0.1");
