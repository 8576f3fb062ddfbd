/** Requests that Node does not hand to a server's usual listener: upgrades, and those that wait to send their body. */
import { type IncomingMessage, type RequestListener, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { STREAMS_PROTOCOL, type Switchboard } from "@fireworks/streams";

const awaitingContinue = new WeakSet<IncomingMessage>();
const upgrading = new WeakSet<IncomingMessage>();

/** Whether the client has sent `Expect: 100-continue`, and has had no answer yet. */
export const awaitsContinue = (request: IncomingMessage): boolean => awaitingContinue.has(request);

/** Whether the request's socket has been taken from Node's parser, and can become a WebSocket. */
export const isUpgrade = (request: IncomingMessage): boolean => upgrading.has(request);

export function askForBody(response: ServerResponse): void {
  if (awaitingContinue.delete(response.req)) response.writeContinue();
}

/** Sends both kinds through `route` as any other request, except an invoker's upgrade, which is the switchboard's. */
export function routeSpecialRequests(listener: Server, route: RequestListener, switchboard: Switchboard): void {
  // Clients also offer upgrades that nobody need take, such as to h2c. Those requests stay ordinary ones, with bodies.
  Object.assign(listener, {
    shouldUpgradeCallback: ({ method, headers }: IncomingMessage): boolean =>
      method === "GET" && ["websocket", STREAMS_PROTOCOL].includes(headers.upgrade?.toLowerCase() ?? ""),
  });

  listener.on("checkContinue", (request, response) => {
    awaitingContinue.add(request);
    route(request, response);
  });

  listener.on("upgrade", (request: IncomingMessage, socket: Socket, early: Buffer) => {
    // An error closes the socket, and whoever has it by then hears of that.
    socket.on("error", () => {});
    socket.unshift(early);
    if (request.headers.upgrade === STREAMS_PROTOCOL) return switchboard.accept(request, socket);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    try {
      response.assignSocket(socket);
    } catch {
      // The client has sent this behind a request that is still being answered.
      socket.destroy();
      return;
    }
    response.once("finish", () => socket.destroySoon());
    // Node's server passes this on for a response of its own, but no longer watches this socket.
    socket.on("drain", () => response.emit("drain"));
    upgrading.add(request);
    route(request, response);
  });
}
