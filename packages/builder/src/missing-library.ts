/** Tells, from the words of a failure, which of Debian's packages a function probably lacks. */
import { FwError } from "@fireworks/core";

const LOADER_COMPLAINT = /(lib[\w.+-]+?)\.so((?:\.\d+)*): cannot open shared object file/;

/** Python packages that look for their library themselves, and so complain in words of their own. */
const OWN_COMPLAINTS: [RegExp, string][] = [
  [/libpq library not found|no pq wrapper available/, "libpq5"],
  [/failed to find libmagic/, "libmagic1t64"],
  [/Unable to find zbar shared library/, "libzbar0t64"],
  [/no library called "cairo/, "libcairo2"],
  [/MagickWand shared library not found/, "libmagickwand-dev"],
  [/cannot load library '(?:lib)?(?:gobject|pango)/, "libpangoft2-1.0-0"],
];

/** Libraries whose package is not named after them. */
const IRREGULAR: Record<string, string> = {
  libgthread: "libglib2.0-0t64",
  libglib: "libglib2.0-0t64",
  libgobject: "libglib2.0-0t64",
  libgio: "libglib2.0-0t64",
  libnss3: "libnss3",
  libnspr4: "libnspr4",
  libcrypto: "libssl3t64",
  libssl: "libssl3t64",
  libasound: "libasound2t64",
  libbz2: "libbz2-1.0",
};

/** Debian names a library's package after it and its major version, with a dash between two digits. */
export function likelyPackage(message: string): string | undefined {
  const own = OWN_COMPLAINTS.find(([pattern]) => pattern.test(message));
  if (own) return own[1];
  const [, library, version = ""] = LOADER_COMPLAINT.exec(message) ?? [];
  if (!library) return undefined;
  const name = library.toLowerCase().replaceAll("_", "-");
  const major = version.split(".")[1] ?? "";
  const dash = major && /\d$/.test(name) ? "-" : "";
  return IRREGULAR[name.split("-")[0] ?? ""] ?? name + dash + major;
}

/** Gives a failed load the remedy that fits, if a library is what it lacks. */
export function explainMissingLibrary(thrown: unknown): unknown {
  const error = FwError.from(thrown);
  const name = error.code === "LOAD_FAILED" ? likelyPackage(error.message) : undefined;
  if (!name) return thrown;
  const remedy = `A system library is missing. It is probably in Debian's package ${name}: deploy with --apt ${name}.`;
  return new FwError(error.code, error.message, { remedy });
}

/** A sample that fails is usually no more than a warning. One that lacks a library shows that calls will fail too. */
export function refuseMissingLibrary(warnings: string[]): void {
  const complaint = warnings.find(likelyPackage);
  if (complaint) throw new FwError("LOAD_FAILED", complaint);
}
