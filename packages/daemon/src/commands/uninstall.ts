import { existsSync } from "node:fs";
import { join } from "node:path";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";

export const uninstallCommand: AddCommand = (program, output) =>
  program
    .command("uninstall")
    .description("stop everything, and remove what set-up made; functions and keys stay")
    .option("--data", "remove FW_HOME too, with every function, secret and record")
    .action(async ({ data }) => {
      const { removeSetUp, ServiceUnit, stopServices } = await import("@fireworks/deploy");
      const { isRootless, removeTree } = await import("@fireworks/native");
      const { stopAndSweep } = await import("../stop-daemon.ts");
      const settings = currentSettings();
      const { home } = settings;
      const unit = new ServiceUnit(isRootless);
      if (unit.serves(settings)) await unit.remove();
      await stopAndSweep(settings, output.say);
      await stopServices(settings, ["kafka", "couchdb"]);

      const { removed, systemPackages } = await removeSetUp(settings);
      // FW_HOME could name any folder, so it is removed only if its lock file shows that a platform has run there.
      const isHome = existsSync(join(home, "daemon.lock"));
      if (data && isHome) {
        await removeTree(home);
        removed.push(home);
      }
      const lines = [`Removed the cache in ${settings.cache}${data && isHome ? `, and ${home}` : ""}.`];
      if (!data && isHome) lines.push(`Your functions and keys stay in ${home}.`);
      if (systemPackages.length > 0) {
        const command = `sudo apt-get remove ${systemPackages.join(" ")}`;
        lines.push(`Set-up installed system packages, which other software may use: ${command}`);
      }
      lines.push("If npm installed this command: npm uninstall -g fireworks");
      output.result({ removed, systemPackages }, lines.join("\n"));
    });
