import { Argument } from "@commander-js/extra-typings";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { wholeNumber } from "@fireworks/cli/flag-values.ts";
import { shellWord } from "@fireworks/cli/format.ts";

const SERVICES = ["kafka", "couchdb"] as const;
const port = wholeNumber(0, 65_535);
const which = () => new Argument("[service]", "default: both").choices(SERVICES);

export const servicesCommand: AddCommand = (program, output) => {
  const services = program.command("services").description("run Kafka and CouchDB on this host");

  services
    .command("up")
    .description("install and start them, and print the settings that use them")
    .addArgument(which())
    .option("--host <address>", "the IPv4 address to listen on; default: as before, at first 127.0.0.1")
    .option("--kafka-port <port>", "default: as before, at first 9092; 0 picks a free one", port)
    .option("--couchdb-port <port>", "default: as before, at first 5984; 0 picks a free one", port)
    .action(async (service, flags) => {
      const { startServices } = await import("@fireworks/deploy");
      const variables = await startServices(currentSettings(), output.say, service ? [service] : [...SERVICES], flags);
      const lines = Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`);
      output.result(variables, lines.join("\n"));
    });

  services
    .command("serve")
    .description("run them in the foreground, as `up` last did, and start again whichever ends")
    .addArgument(which())
    .action(async (service) => {
      const { keepServices } = await import("@fireworks/deploy");
      const stop = new AbortController();
      for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => stop.abort());
      await keepServices(currentSettings(), output.say, service ? [service] : [...SERVICES], stop.signal);
    });

  services
    .command("down")
    .description("stop them; their data stays")
    .addArgument(which())
    .action(async (service) => {
      const { stopServices } = await import("@fireworks/deploy");
      const stopped = await stopServices(currentSettings(), service ? [service] : [...SERVICES]);
      output.result({ stopped }, stopped.length > 0 ? `Stopped ${stopped.join(" and ")}.` : "No service was running.");
    });
  return services;
};
