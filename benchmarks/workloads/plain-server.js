const server = require("node:http").createServer((request, response) => request.pipe(response));

server.listen(0, "127.0.0.1", () => process.send(server.address().port));
