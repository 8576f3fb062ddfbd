import { join } from "node:path";
import { type Acceleration, GUEST_CODE_ROOT, parseAllowRule, type VmmName } from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import { load, loadRequest } from "./agent-steps.ts";
import { CODE_DRIVE, GUEST_API_HOST } from "./build.ts";
import { type Code, prepareCode } from "./code.ts";
import { packCodeDrive } from "./code-drive.ts";
import { BuildVms } from "./dependencies/build-vm.ts";
import { Guest } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import type { Clone, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
import { Stages } from "./stages.ts";
import { TemplateFolders, workFolder } from "./template-folders.ts";

const BASELINE = "FW_SNAPSHOTS is off: each clone boots and loads, no hook runs, and the style is not detected.";

/** What a platform without snapshots would do, as a baseline for benchmarks: each clone boots the image and loads. */
export class BootSandbox implements Sandbox {
  readonly vmm: VmmName;
  readonly accel: Acceleration;
  readonly overheadMb: number;
  readonly #host: MicroVmHost;
  readonly #folders: TemplateFolders;
  readonly #buildVms: BuildVms;

  private constructor(host: MicroVmHost, folders: TemplateFolders) {
    ({ name: this.vmm, accel: this.accel } = host.vmm.choice);
    this.overheadMb = host.vmm.overheadMb;
    this.#host = host;
    this.#folders = folders;
    this.#buildVms = new BuildVms(host);
  }

  static async open(host: MicroVmHost): Promise<BootSandbox> {
    return new BootSandbox(host, await TemplateFolders.open(host.settings, "code-drives"));
  }

  apiHost(): string {
    return GUEST_API_HOST;
  }

  async prepare(request: TemplateRequest): Promise<Template> {
    const { version } = request;
    const stages = new Stages(request);
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolder(this.#host.settings));
    const code = await prepareCode(this.#host, request, scratch, stages, this.#buildVms);
    await packCodeDrive(code.root, join(scratch, CODE_DRIVE));
    const codeDrive = join(await this.#folders.adopt(version.id, scratch), CODE_DRIVE);
    return {
      report: {
        handler: code.handler ?? "main",
        style: version.style ?? "openwhisk",
        snapshot: { stage: "post-load", bytes: 0 },
        jit: { compiled: [], skipped: [] },
        warnings: [...code.warnings, BASELINE],
        stages: stages.done,
      },
      clone: () => this.#boot(request, code, codeDrive),
    };
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  async #boot(request: TemplateRequest, code: Code, codeDrive: string): Promise<Clone> {
    const { size, runtime, id: inbox, allow } = request.version;
    await using pending = new AsyncDisposableStack();
    const guest = pending.use(
      await Guest.launch(this.#host, { size, codeDrive, inbox, willSnapshot: false, allow: allow.map(parseAllowRule) }),
    );
    const booted = performance.now();
    await guest.startAgent(this.#host, runtime);
    await guest.init.mountCode();
    await load(guest, loadRequest(request, code, { root: GUEST_CODE_ROOT, apiHost: GUEST_API_HOST, jit: false }));
    guest.timing.wake += performance.now() - booted;
    pending.move();
    return guest;
  }
}
