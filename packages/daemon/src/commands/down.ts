import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { FwError } from "@fireworks/core";

export const downCommand: AddCommand = (program, output) =>
  program
    .command("down")
    .description("stop the local platform; functions and records stay")
    .action(async () => {
      const settings = currentSettings();
      if (settings.remoteUrl) {
        throw new FwError("BAD_SETTING", "FW_URL names a remote platform, and `fw down` stops only the local one.", {
          remedy: "Unset FW_URL, or run `fw down` on that host.",
        });
      }
      const { stopAndSweep } = await import("../stop-daemon.ts");
      const pid = await stopAndSweep(settings, output.say);
      output.result({ stopped: pid !== undefined, pid }, pid ? "Fireworks has stopped." : "Fireworks was not running.");
    });
