import { join } from "node:path";
import { GUEST_CODE_ROOT } from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import { load, loadRequest } from "./agent-steps.ts";
import { CODE_DRIVE, GUEST_API_HOST } from "./build.ts";
import { prepareCode } from "./code.ts";
import { packCodeDrive } from "./code-drive.ts";
import { Guest } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import type { Clone, TemplateRequest } from "./sandbox.ts";
import { Stages } from "./stages.ts";
import { workFolder } from "./template-folders.ts";

/**
 * What a platform without snapshots would do, as a baseline for benchmarks. Packs the code once, and returns a
 * function that boots the image and loads it.
 */
export async function coldBoot(
  stack: AsyncDisposableStack,
  host: MicroVmHost,
  request: TemplateRequest,
): Promise<() => Promise<Clone>> {
  const scratch = await temporaryFolder(stack, workFolder(host.settings));
  const code = await prepareCode(host, request, scratch, new Stages(request));
  const codeDrive = join(scratch, CODE_DRIVE);
  await packCodeDrive(code.root, codeDrive);
  const { size, runtime, id } = request.version;

  return async () => {
    await using pending = new AsyncDisposableStack();
    const guest = pending.use(await Guest.launch(host, { size, codeDrive, willSnapshot: false, allow: [], inbox: id }));
    await guest.startAgent(host, runtime);
    await guest.init.mountCode();
    await load(guest, loadRequest(request, code, { root: GUEST_CODE_ROOT, apiHost: GUEST_API_HOST, jit: false }));
    pending.move();
    return guest;
  };
}
