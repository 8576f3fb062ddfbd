const express = require("express");
const { WebSocketServer } = require("ws");

const app = express();
app.post("/echo", express.json(), (request, response) => response.json(request.body));

const server = app.listen(process.env.PORT ?? 3000, () => process.send?.(server.address().port));
const sockets = new WebSocketServer({ server });
sockets.on("connection", (peer) => peer.on("message", () => peer.send(String(sockets.clients.size))));
