import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { rootCertificates } from "node:tls";

export interface Certificates {
  key: Buffer;
  cert: Buffer;
  /** The path of the authority that has signed `cert`, alone and with the usual ones. */
  authorityFile: string;
  bundleFile: string;
}

/** Makes a certificate for these hosts, from an authority that lasts for one build and that only its tools trust. */
export function makeCertificates(folder: string, hosts: string[]): Certificates {
  mkdirSync(folder, { recursive: true });
  function issue(name: string, extensions: string[], signer: string[]): void {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", `${name}.key`];
    const certificate = ["-subj", `/CN=Fireworks build ${name}`, "-days", "2", "-out", `${name}.pem`];
    const added = extensions.flatMap((extension) => ["-addext", extension]);
    const args = ["req", "-x509", "-config", "/dev/null", ...key, ...certificate, ...added, ...signer];
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  }
  const names = hosts.map((host) => `${isIP(host) ? "IP" : "DNS"}:${host}`);
  issue("authority", ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"], []);
  issue(
    "proxy",
    [`subjectAltName=${names}`, "extendedKeyUsage=serverAuth"],
    ["-CA", "authority.pem", "-CAkey", "authority.key"],
  );

  const authorityFile = join(folder, "authority.pem");
  const bundleFile = join(folder, "bundle.pem");
  writeFileSync(bundleFile, [...rootCertificates, readFileSync(authorityFile, "utf8")].join("\n"));
  const read = (name: string): Buffer => readFileSync(join(folder, name));
  return { key: read("proxy.key"), cert: read("proxy.pem"), authorityFile, bundleFile };
}
