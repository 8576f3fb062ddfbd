import { FwError } from "@fireworks/core";
import { type AddCommand, currentSettings } from "../command.ts";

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
      const { findCrashed } = await import("../daemon/daemon-file.ts");
      const { stopDaemon } = await import("../daemon/stop-daemon.ts");
      const crashed = findCrashed(settings.home);
      if (crashed && crashed.role !== "controller") {
        const { vmm, egress } = crashed.settings;
        output.say("The platform was killed. Starting it to remove what it left.");
        const { connect } = await import("../connect.ts");
        await connect({ ...settings, vmm, egress, host: "127.0.0.1", port: 0 }, () => {});
      }
      const pid = await stopDaemon(settings.home);
      output.result({ stopped: pid !== undefined, pid }, pid ? "Fireworks has stopped." : "Fireworks was not running.");
    });
