import { z } from "zod";

interface CatalogueEntry {
  status: number;
  /** A user's mistake is shown without a stack trace; a platform fault is logged with one. */
  blame: "user" | "platform";
  remedy: string;
}

const user = (status: number, remedy: string): CatalogueEntry => ({ status, blame: "user", remedy });
const platform = (status: number, remedy: string): CatalogueEntry => ({ status, blame: "platform", remedy });

export const ERRORS = {
  BAD_REQUEST: user(400, "Correct the input and try again."),
  BAD_SETTING: user(400, "Correct the environment variable."),
  BAD_ARCHIVE: user(400, "Pack the function again as a plain zip file."),
  BAD_SOURCE: user(400, "Fix the code and deploy again."),
  NO_ENTRY: user(400, "Define `main` or `handler`, or name the entry with --handler."),
  DEPENDENCIES_FAILED: user(400, "Check the project's manifest and its lock file."),
  BUILD_FAILED: user(400, "Fix the build, replace it with --build COMMAND, or skip it with --no-build."),
  LOAD_FAILED: user(400, "Fix what fails while the function loads, and deploy again."),
  HOOK_FAILED: user(400, "Fix the hook and deploy again."),
  SECRET_MISSING: user(400, "Store it with `fw secret set NAME`."),
  SECRET_READ_AT_LOAD: user(400, "Read it inside the handler, or deploy with --secret NAME:load."),
  UNAUTHORIZED: user(401, "Send the key that `fw status` shows."),
  FORBIDDEN: user(403, "Use a key of that namespace."),
  NO_BOUNDARY: user(403, "The operator can use gVisor or KVM, or trust all tenants with FW_TRUST_TENANTS=on."),
  NOT_FOUND: user(404, "`fw list` shows what is deployed."),
  CONFLICT: user(409, "Choose another name, or overwrite it."),
  TOO_LARGE: user(413, "Stay within the limits in docs/limits.md."),
  OVERLOADED: user(429, "Try again shortly."),
  TOO_DEEP: user(400, "Check for a function that calls itself, or fires its own trigger, without end."),
  FUNCTION_FAILED: user(502, "`fw logs NAME` shows its output."),
  FUNCTION_EXITED: user(502, "`fw logs NAME` shows its last output."),
  OUT_OF_MEMORY: user(502, "Deploy with a larger --memory."),
  OUT_OF_SPACE: user(502, "Remove files after use, or deploy with --disk."),
  TOO_MANY_PROCESSES: user(502, "Start fewer processes and threads, and wait for them to end."),
  LOG_FLOOD: user(502, "Log less."),
  RESULT_TOO_LARGE: user(502, "Return less data."),
  GUEST_PROTOCOL: user(502, "Leave file descriptors 3 and 4 alone: the platform uses them."),
  CONNECTION_LIMIT: user(504, "Reconnect. docs/limits.md has the limits on a connection's size and time."),
  JOB_ENDED: user(502, "Another member failed, or the job was cancelled."),
  FUNCTION_TIMED_OUT: user(504, "Deploy with a longer --timeout."),
  HOST_UNSUPPORTED: platform(500, "`fw doctor` lists what this host lacks."),
  SETUP_FAILED: platform(500, "Fix the cause and run the command again: set-up goes on where it stopped."),
  COMMAND_FAILED: platform(500, "Run `fw doctor`."),
  VMM_START_FAILED: platform(500, "Run `fw doctor`."),
  VMM_REFUSED: platform(500, "The platform's log has the VMM's own words."),
  VMM_EXITED: platform(500, "The platform's log has the VMM's last output."),
  VMM_BAD_REPLY: platform(500, "Check that the VMM is a supported version."),
  VMM_PATH_TOO_LONG: platform(500, "Choose a shorter FW_HOME."),
  GUEST_LOST: platform(500, "Try again. The platform's log has the guest's last output."),
  DEADLINE_PASSED: platform(500, "Try again when the host is less busy."),
  DISK_FULL: platform(507, "Free some space in FW_HOME, or lower FW_SNAPSHOT_QUOTA_MB."),
  STORE_TOO_NEW: platform(500, "Upgrade Fireworks: a newer release wrote this data."),
  UNAVAILABLE: platform(503, "Start the platform with `fw up`."),
  SERVICE_UNREACHABLE: platform(503, "Check that service. The platform recovers by itself when it is back."),
  CONTROLLER_LOST: platform(500, "The steps that had begun have records of their own. The rest did not run."),
  INVOKER_LOST: platform(
    500,
    "The function may have done part or all of its work. It is not run again without --retries.",
  ),
  INTERNAL: platform(500, "The platform's log has the details."),
} as const satisfies Record<string, CatalogueEntry>;

export type ErrorCode = keyof typeof ERRORS;

/** An error as it crosses the bus. */
export const Failure = z.object({
  code: z.enum(Object.keys(ERRORS) as [ErrorCode, ...ErrorCode[]]),
  message: z.string(),
  remedy: z.string(),
});
export type Failure = z.infer<typeof Failure>;

export const namespaceDeleted = (): FwError =>
  new FwError("NOT_FOUND", "The namespace was deleted before the call could run.");

/** As the kernel, programs and SQLite say it. */
const DISK_IS_FULL = /no space left on device|disk quota exceeded|database or disk is full/i;

export class FwError extends Error {
  readonly code: ErrorCode;
  readonly remedy: string;

  constructor(code: ErrorCode, message: string, options: { remedy?: string; cause?: unknown } = {}) {
    super(message, "cause" in options ? { cause: options.cause } : {});
    this.name = "FwError";
    this.code = code;
    this.remedy = options.remedy ?? ERRORS[code].remedy;
  }

  get status(): number {
    return ERRORS[this.code].status;
  }

  get blame(): CatalogueEntry["blame"] {
    return ERRORS[this.code].blame;
  }

  toFailure(): Failure {
    return { code: this.code, message: this.message, remedy: this.remedy };
  }

  static fromFailure({ code, message, remedy }: Failure): FwError {
    return new FwError(code, message, { remedy });
  }

  /** Names anything thrown. When clean-up failed too, the error that began it is the one to show. */
  static from(thrown: unknown): FwError {
    // A command that failed may have met a full disk, which has a more helpful code of its own.
    if (thrown instanceof FwError && thrown.code !== "COMMAND_FAILED") return thrown;
    if (thrown instanceof SuppressedError) return FwError.from(thrown.suppressed);
    const message = thrown instanceof Error ? thrown.message : String(thrown);
    if (DISK_IS_FULL.test(message)) {
      return new FwError("DISK_FULL", `The host's disk is full: ${message}`, { cause: thrown });
    }
    return thrown instanceof FwError ? thrown : new FwError("INTERNAL", message, { cause: thrown });
  }
}
