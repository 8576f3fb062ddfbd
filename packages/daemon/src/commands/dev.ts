import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { wholeNumber } from "@fireworks/cli/flag-values.ts";
import { withFunctionFlags } from "@fireworks/cli/project/function-flags.ts";
import type { Settings } from "@fireworks/core";
import { prepareToRunClones } from "../prepare-host.ts";

/** Plain processes, unless --vm asks for a real sandbox. Undefined leaves the choice of that to set-up. */
function sandboxFor(wantsVm: boolean | undefined, { vmm }: Settings): Settings["vmm"] {
  if (!wantsVm) return "process";
  return vmm === "process" ? undefined : vmm;
}

export const devCommand: AddCommand = (program, output) =>
  withFunctionFlags(
    program
      .command("dev")
      .description("serve a function or a project on loopback with no key, and reload it on save")
      .argument("[path]", "a file, a folder, a zip or a template; default: ./fireworks.json"),
  )
    .optionsGroup("The server:")
    .option("--port <port>", "0 picks a free one", wholeNumber(0, 65_535), 3234)
    .option("--vm", "use real snapshots; default: plain processes, which isolate nothing")
    .action(async (path, { port, vm, ...flags }, command) => {
      const { projectFileFor, projectReader } = await import("@fireworks/cli/project/project-file.ts");
      const file = projectFileFor(path);
      const read = file
        ? await projectReader(file, command, flags, ["port", "vm"])
        : () => ({ functions: [{ path: path ?? "", flags }], sequences: [] });
      const given = currentSettings();
      const settings = {
        ...given,
        vmm: sandboxFor(vm, given),
        port,
        host: "127.0.0.1",
        tls: undefined,
        kafka: undefined,
        couchdb: undefined,
        drainMs: 0,
      } as const;
      await prepareToRunClones(settings, output);
      const { runDevSession } = await import("../dev/session.ts");
      await runDevSession(settings, { file, read }, output);
    });
