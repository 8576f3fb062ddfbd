import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";

export const setupCommand: AddCommand = (program, output) =>
  program
    .command("setup")
    .description("install and build all that the platform needs, without starting it")
    .action(async () => {
      const { setUpHost } = await import("@fireworks/deploy");
      const settings = currentSettings();
      const { name: vmm, accel } = (await setUpHost(settings, output.say)).sandbox;
      output.result({ cache: settings.cache, vmm, accel }, `Ready to run ${vmm} (${accel}), from ${settings.cache}`);
    });
