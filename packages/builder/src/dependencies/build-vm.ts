import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { FwError, type GuestSize, LIMITS, MIB, withDeadline } from "@fireworks/core";
import { type AgentListener, GUEST_PATHS, guestVariables } from "@fireworks/sandbox";
import pLimit from "p-limit";
import { unzip } from "../archive.ts";
import type { BuilderHost } from "../host.ts";
import type { BuildCommand } from "./contract.ts";
import { linkTree } from "./trees.ts";

const SIZE: GuestSize = { memoryMb: 1024, cpus: 1, diskMb: 8192 };
const KEPT_OUTPUT_CHARS = 3000;
/** A zip ends with a record of this size and signature. The builder writes one only if the command succeeded. */
const END_OF_ZIP = { bytes: 22, signature: 0x06054b50 };

/** Runs dependencies' install scripts and source builds in a throwaway VM that has compilers. */
export class BuildVms {
  readonly #host: BuilderHost;
  readonly #oneAtATime = pLimit(1);

  constructor(host: BuilderHost) {
    this.#host = host;
  }

  /** One at a time, since these VMs are outside the memory budget. The result is a folder under `scratch`. */
  run(command: BuildCommand, scratch: string, signal: AbortSignal): Promise<string> {
    return this.#oneAtATime(() => this.#run(command, scratch, signal));
  }

  async #run({ folder, argv, env, hostPort }: BuildCommand, scratch: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const rootDrive = await this.#host.ensureBuildRoot();
    const work = await mkdtemp(join(scratch, "build-"));
    const { sandbox } = this.#host;
    // Packing may take the folder that it is given, and this one is needed afterwards.
    await linkTree(folder, join(work, "input"));
    await sandbox.packCode(join(work, "input"), work);
    const allow = hostPort === undefined ? [] : [{ kind: "host", port: hostPort } as const];
    await using machine = await sandbox.launch({ size: SIZE, rootDrive, code: work, allow, signal });
    const root = await machine.mountCode();

    const { unpackedBytes } = this.#host.settings.limits;
    const { listener, archive } = collectArchive(unpackedBytes);
    const builder = [`${GUEST_PATHS.pythonPrefix}/bin/python3`, "-IS", `${GUEST_PATHS.agents}/builder.py`];
    await machine.startProgram({ ...guestVariables(GUEST_PATHS), ...env }, [...builder, root, ...argv], listener);
    const overrun = (): FwError => buildFailure(`It took more than ${LIMITS.dependenciesMs / 1000} s.`);
    const changes = await mkdtemp(join(work, "changes-"));
    await unzip(await withDeadline(archive, LIMITS.dependenciesMs, overrun), changes, unpackedBytes);
    return changes;
  }
}

function collectArchive(maxBytes: number): { listener: AgentListener; archive: Promise<Buffer> } {
  const { promise: archive, resolve, reject } = Promise.withResolvers<Buffer>();
  // The caller waits for it only once the program has started, and gets a failure then.
  archive.catch(() => {});
  const chunks: Buffer[] = [];
  let bytes = 0;
  let output = "";
  const listener: AgentListener = {
    data(chunk) {
      bytes += chunk.length;
      if (bytes <= maxBytes) chunks.push(chunk);
      else reject(buildFailure(`It wrote more than ${maxBytes / MIB} MB.`));
    },
    log(_stream, chunk) {
      output = (output + chunk.toString()).slice(-KEPT_OUTPUT_CHARS);
    },
    end(reason) {
      const zip = Buffer.concat(chunks.splice(0));
      const isWhole =
        zip.length >= END_OF_ZIP.bytes && zip.readUInt32LE(zip.length - END_OF_ZIP.bytes) === END_OF_ZIP.signature;
      if (isWhole) resolve(zip);
      else if (reason.blame === "platform") reject(reason);
      else if (reason.code === "OUT_OF_MEMORY") reject(buildFailure(`It needed more than ${SIZE.memoryMb} MB.`));
      else reject(buildFailure(`Its last output:\n${output.trim()}`));
    },
  };
  return { listener, archive };
}

const buildFailure = (detail: string): FwError =>
  new FwError("DEPENDENCIES_FAILED", `Building the dependencies failed. ${detail}`);
