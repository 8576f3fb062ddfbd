import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { ensurePackages } from "../host/system-packages.ts";
import type { Say } from "../host/toolchain.ts";

/** Clients trust this one certificate and no authority, so an early end would add no safety, and would stop a cluster. */
const VALID_DAYS = 36_500;

/** Paths of PEM files. */
export interface Certificate {
  certificate: string;
  key: string;
}

/** A self-signed certificate for the address. It is made once, since the other hosts keep copies of it. */
export async function ensureCertificate(
  settings: Settings,
  say: Say,
  folder: string,
  address: string,
): Promise<Certificate> {
  const files = { certificate: join(folder, `${address}.crt`), key: join(folder, `${address}.key`) };
  if (existsSync(files.certificate)) return files;
  await ensurePackages(settings, say, { openssl: "openssl" });
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", files.key];
  const subject = ["-subj", "/CN=Fireworks services", "-addext", `subjectAltName=IP:${address}`];
  const args = ["req", "-x509", "-days", String(VALID_DAYS), ...newKey, ...subject, "-out", files.certificate];
  await run("openssl", args, { failsAs: "SETUP_FAILED" });
  return files;
}
