/** Node reads these when it starts, which is before a function's variables are set. */
import { readFileSync } from "node:fs";
import Module from "node:module";
import tls from "node:tls";
import { messageOf, Refusal } from "./failures.ts";

/** Returns warnings for those that cannot be applied to a running process. */
export function applyStartUpVariables({
  NODE_PATH,
  NODE_EXTRA_CA_CERTS,
  NODE_OPTIONS,
}: Record<string, string>): string[] {
  if (NODE_PATH) (Module as unknown as { _initPaths(): void })._initPaths();
  if (NODE_EXTRA_CA_CERTS) trustAlso(NODE_EXTRA_CA_CERTS);
  return NODE_OPTIONS
    ? ["NODE_OPTIONS reaches only child processes, since Node.js has started before the function's variables are set."]
    : [];
}

function trustAlso(file: string): void {
  try {
    const certificates = readFileSync(file, "utf8").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    if (!certificates) throw new Error("it holds no PEM certificate");
    tls.setDefaultCACertificates([...tls.getCACertificates("default"), ...certificates]);
  } catch (thrown) {
    throw new Refusal("LOAD_FAILED", `NODE_EXTRA_CA_CERTS names ${file}, which cannot be used: ${messageOf(thrown)}`);
  }
}
