import { Option } from "@commander-js/extra-typings";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { FwError, Role } from "@fireworks/core";
import { prepareToRunClones } from "../prepare-host.ts";

export const serveCommand: AddCommand = (program, output) =>
  program
    .command("serve")
    .description("run the platform in the foreground, with its log on stderr")
    .addOption(
      new Option("--role <role>", "in a cluster, run only this part").choices(Role.options).default("all" as const),
    )
    .action(async ({ role }) => {
      const settings = currentSettings();
      const { checkRole } = await import("../platform.ts");
      checkRole(role, settings);
      if (role !== "controller") await prepareToRunClones(settings, output);
      const { serve } = await import("../serve.ts");
      // The text leaves the key out, since a service manager keeps it as a log.
      await serve(settings, role, (endpoint) => {
        const text = endpoint
          ? `Fireworks is at ${endpoint.url}. \`fw status\` shows its key.`
          : "The invoker has joined.";
        output.result({ ...endpoint, role, pid: process.pid }, text);
      }).catch((error) => output.fail(FwError.from(error)));
      // Its signal handlers are still set, so a stray handle would leave a process that only SIGKILL ends.
      process.exit();
    });
