import { FwError } from "@fireworks/core";
import { type AddCommand, currentSettings } from "../command.ts";

export const serveCommand: AddCommand = (program, output) =>
  program
    .command("serve")
    .description("run the platform in the foreground, with its log on stderr")
    .action(async () => {
      const settings = currentSettings();
      const { setUpHost } = await import("@fireworks/deploy");
      await setUpHost(settings, output.say);
      const { serve } = await import("../daemon/serve.ts");
      // The text leaves the key out, since a service manager keeps it as a log.
      await serve(settings, ({ url, key }) => {
        output.result({ url, key, pid: process.pid }, `Fireworks is at ${url}. \`fw status\` shows its key.`);
      }).catch((error) => output.fail(FwError.from(error)));
      // Its signal handlers are still set, so a stray handle would leave a process that only SIGKILL ends.
      process.exit();
    });
