const http = require("node:http");

http.createServer((request, response) => request.pipe(response)).listen(process.env.PORT ?? 3000);
