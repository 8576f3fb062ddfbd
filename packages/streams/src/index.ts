/**
 * A web app's request is a stream. The bus admits, places and records it, and its bytes take this way:
 *
 *     client -> controller (a Visitor) -> switchboard -> dialer -> invoker (an Exchange) -> the app's own server
 *
 * The visitor waits at its controller's switchboard until an invoker has a clone for it. An invoker in the same process
 * takes the visitor itself. Any other dials the controller, and gets a stand-in that works over HTTP/2 (wire.ts).
 */
export { AppConnections } from "./app-connections.ts";
export { Dialer } from "./dialer.ts";
export { Exchange, type ExchangeEnding } from "./exchange.ts";
export * from "./headers.ts";
export { Switchboard } from "./switchboard.ts";
export type * from "./visitor.ts";
export { STREAMS_PROTOCOL } from "./wire.ts";
