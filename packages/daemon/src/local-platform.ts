import { Connector } from "@fireworks/cli/connector.ts";

/** Connects to this host's daemon. Its modules are imported on first need, so that `fw` starts quickly. */
export function localConnector(say: (line: string) => void): Connector {
  return new Connector(
    {
      async find({ home }) {
        const { findDaemon } = await import("./daemon-file.ts");
        return findDaemon(home);
      },
      async start(settings, reach) {
        const { startDaemon } = await import("./start-daemon.ts");
        return startDaemon(settings, say, reach);
      },
    },
    say,
  );
}
