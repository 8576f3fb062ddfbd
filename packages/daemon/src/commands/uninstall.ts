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
      // Only a folder that is known for an installation's is removed whole.
      const isHome = existsSync(join(home, "daemon.lock"));
      if (data && isHome) await removeTree(home).then(() => removed.push(home));
      const lines = [
        `Removed the cache in ${settings.cache}${data && isHome ? `, and ${home}` : ""}.`,
        ...(!data && isHome ? [`Your functions and keys stay in ${home}.`] : []),
        ...(systemPackages.length > 0
          ? [
              `Set-up installed system packages, which other software may use: sudo apt-get remove ${systemPackages.join(" ")}`,
            ]
          : []),
        "If npm installed this command: npm uninstall -g fireworks",
      ];
      output.result({ removed, systemPackages }, lines.join("\n"));
    });
