import { Option } from "@commander-js/extra-typings";
import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { FwError, Role } from "@fireworks/core";
import type { ServiceUnit } from "@fireworks/deploy";

const asUser = () => new Option("--user", "in the user's own systemd; the default without root");

async function unitFor(user: boolean | undefined): Promise<ServiceUnit> {
  const deploy = await import("@fireworks/deploy");
  const { isRootless } = await import("@fireworks/native");
  return new deploy.ServiceUnit(user ?? isRootless);
}

export const serviceCommand: AddCommand = (program, output) => {
  const service = program.command("service").description("keep the platform running across reboots, under systemd");

  service
    .command("install")
    .description("write a unit with the current FW_ settings, enable it and start it")
    .addOption(
      new Option("--role <role>", "in a cluster, run only this part").choices(Role.options).default("all" as const),
    )
    .addOption(asUser())
    .action(async ({ role, user }) => {
      const settings = currentSettings();
      if (settings.remoteUrl) {
        throw new FwError("BAD_SETTING", "FW_URL names a remote platform.", { remedy: "Run this on that host." });
      }
      const { checkRole } = await import("../platform.ts");
      checkRole(role, settings);
      const { setUpHost } = await import("@fireworks/deploy");
      if (role !== "controller") await setUpHost(settings, output.say);
      const { stopDaemon } = await import("../stop-daemon.ts");
      const { awaitDaemon } = await import("../start-daemon.ts");
      const unit = await unitFor(user);
      await unit.install(settings, role, () => stopDaemon(settings.home));
      await awaitDaemon(settings.home);
      output.result({ unit: unit.path }, `Fireworks runs as ${unit.path}, and starts at boot.`);
    });

  service
    .command("uninstall")
    .description("stop it and remove the unit; data stays")
    .addOption(asUser())
    .action(async ({ user }) => {
      const unit = await unitFor(user);
      const removed = await unit.remove();
      output.result({ removed }, removed ? "The service has been removed." : "There was no service.");
    });
};
