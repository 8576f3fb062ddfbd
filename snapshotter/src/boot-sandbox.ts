import { join } from "node:path";
import { type Acceleration, GUEST_CODE_ROOT, parseAllowRule, type VmmName } from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import { load, loadRequest } from "./agent-steps.ts";
import { Bases } from "./bases.ts";
import { CODE_DRIVE, GUEST_API_HOST } from "./build.ts";
import { type Code, prepareCode } from "./code.ts";
import { packCodeDrive } from "./code-drive.ts";
import { BuildVms } from "./dependencies/build-vm.ts";
import { Guest, type GuestPlan } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import type { Clone, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
import { Stages } from "./stages.ts";
import { TemplateFolders, workFolder } from "./template-folders.ts";

const BASELINE = "FW_SNAPSHOTS is not on: each clone loads afresh, no hook runs, and the style is not detected.";

/**
 * The baselines of benchmarks. Each clone boots the image or, with `FW_SNAPSHOTS=os`, restores it as it was just after
 * booting. It then starts the runtime and loads.
 */
export class BootSandbox implements Sandbox {
  readonly vmm: VmmName;
  readonly accel: Acceleration;
  readonly overheadMb: number;
  readonly #host: MicroVmHost;
  readonly #folders: TemplateFolders;
  readonly #buildVms: BuildVms;
  readonly #bases: Bases;

  private constructor(host: MicroVmHost, folders: TemplateFolders) {
    ({ name: this.vmm, accel: this.accel } = host.vmm.choice);
    this.overheadMb = host.vmm.overheadMb;
    this.#host = host;
    this.#folders = folders;
    this.#buildVms = new BuildVms(host);
    this.#bases = new Bases(host);
  }

  static async open(host: MicroVmHost): Promise<BootSandbox> {
    return new BootSandbox(host, await TemplateFolders.open(host.settings, "code-drives"));
  }

  apiHost(): string {
    return GUEST_API_HOST;
  }

  isWorthPreparing(): boolean {
    return true;
  }

  async prepare(request: TemplateRequest): Promise<Template> {
    const { version } = request;
    const stages = new Stages(request);
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolder(this.#host.settings));
    const code = await prepareCode(this.#host, request, scratch, stages, this.#buildVms);
    await packCodeDrive(code.root, join(scratch, CODE_DRIVE));
    const codeDrive = join(await this.#folders.adopt(version.id, scratch), CODE_DRIVE);
    const kind = { namespace: version.namespace, size: version.size, numba: false };
    const from =
      this.#host.settings.snapshots === "os" ? await this.#bases.ensure(kind, stages, request.signal) : undefined;
    return {
      report: {
        handler: code.handler ?? "main",
        style: version.style ?? "openwhisk",
        snapshot: { stage: "post-load", bytes: 0 },
        jit: { compiled: [], skipped: [] },
        warnings: [...code.warnings, BASELINE],
        stages: stages.done,
      },
      clone: () => this.#boot(request, code, { codeDrive, from }),
    };
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  async #boot(request: TemplateRequest, code: Code, files: Pick<GuestPlan, "codeDrive" | "from">): Promise<Clone> {
    const { size, runtime, id: inbox } = request.version;
    await using pending = new AsyncDisposableStack();
    const guest = pending.use(
      await Guest.launch(this.#host, {
        ...files,
        size,
        inbox,
        hasAgent: false,
        willSnapshot: false,
        allow: request.allow().map(parseAllowRule),
      }),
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
