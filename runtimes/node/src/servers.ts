/** Notices the HTTP servers that user code starts, and lets each start wherever the agent runs. */
import { Server } from "node:http";

type Listen = (address: string | null, port: number, addressType: number, ...rest: unknown[]) => void;

const LOOPBACK = "127.0.0.1";

export const listening: Server[] = [];
let onListening: (() => void) | undefined;

/** Requests reach a server in memory. It still gets its port, if that is free, since a function may call itself. */
export function watchServers(): void {
  const prototype = Server.prototype as Server & { _listen2: Listen };
  const listen = prototype._listen2;
  prototype._listen2 = function _listen2(this: Server, address, port, addressType, ...rest) {
    this.once("listening", () => {
      listening.push(this);
      this.once("close", () => listening.splice(listening.indexOf(this), 1));
      onListening?.();
    });
    const { emit } = this;
    this.emit = function (this: Server, event: string, ...args: unknown[]) {
      if (event === "listening" || event === "error") Reflect.deleteProperty(this, "emit");
      const { code } = (event === "error" ? args[0] : {}) as NodeJS.ErrnoException;
      if (!isLoading || !/^(EADDRINUSE|EACCES|EADDRNOTAVAIL)$/.test(code ?? ""))
        return Reflect.apply(emit, this, [event, ...args]);
      listen.call(this, LOOPBACK, 0, 4, ...rest);
      return true;
    };
    const isWildcard = port >= 0 && (!address || address === "0.0.0.0" || address === "::");
    listen.call(this, isWildcard ? LOOPBACK : address, port, isWildcard ? 4 : addressType, ...rest);
  };
}

let isLoading = false;

/** While a function loads, a port that is taken or privileged is replaced with a free one. */
export function forgivePorts(): Disposable {
  isLoading = true;
  return {
    [Symbol.dispose]() {
      isLoading = false;
    },
  };
}

export function nextListening(): Promise<void> {
  return new Promise((resolve) => {
    onListening = resolve;
  });
}

/** The server on `PORT`, else the first to listen. */
export function mainServer(): Server | undefined {
  const portOf = (server: Server) => String((server.address() as { port?: number } | null)?.port);
  return listening.find((server) => portOf(server) === process.env.PORT) ?? listening[0];
}
