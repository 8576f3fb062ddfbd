import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { type ErrorCode, FwError, MIB, type Workplace } from "@fireworks/core";
import type { GatewayClient } from "../gateway-client.ts";
import { type Certificates, makeCertificates } from "./certificates.ts";
import { RegistryProxy } from "./proxy.ts";

const KEPT_CHARS = 16_000;
const MAX_STDOUT_CHARS = 64 * MIB;
const SHOWN_LINES = 25;
/** A tool may leave a daemon behind that keeps its output open. */
const LAST_OUTPUT_MS = 1000;
const HEAP_SHARE = 0.75;
const GIT_HOSTS = ["github.com", "gitlab.com", "bitbucket.org"];

type Variables = Record<string, string>;
type ToolPlace = Workplace & { tools: NonNullable<Workplace["tools"]> };

export interface RunOptions {
  cwd?: string;
  env?: Variables;
  /** Folders to put first on the PATH. */
  path?: string[];
  /** Its output is shown only if it fails. */
  isQuiet?: boolean;
  /** What to call it in a failure. */
  name?: string;
  failsAs?: ErrorCode;
  remedy?: string;
}

/** Runs programs for a build, with the registries in reach and the build's secrets in their environment. */
export class Toolbox implements Disposable {
  readonly uv: string;
  readonly #root: string;
  readonly #proxy: RegistryProxy;
  readonly #env: Variables;

  private constructor(place: ToolPlace, proxy: RegistryProxy, env: Variables) {
    this.uv = place.tools.uv;
    this.#root = place.root;
    this.#proxy = proxy;
    this.#env = env;
  }

  static async open(place: ToolPlace, gateway: GatewayClient, secrets: Variables): Promise<Toolbox> {
    const { registries } = place.tools;
    const hosts = new Set(registries.map(({ prefix }) => new URL(prefix).hostname.replace(/^\[|\]$/g, "")));
    const certificates = makeCertificates(join(place.scratch, "certificates"), [...hosts]);
    const home = join(place.scratch, "home");
    mkdirSync(home, { recursive: true });
    writeGitSettings(home, secrets.GIT_CREDENTIALS);
    const proxy = await RegistryProxy.open(registries, gateway, certificates);
    const env = { ...usualVariables(place, home), ...networkVariables(proxy.url, certificates), ...secrets };
    return new Toolbox(place, proxy, env);
  }

  /** Returns what the program wrote to its standard output. If it fails, this throws with its own last lines. */
  async run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
    const { name = `${basename(program)} ${args[0]}`, failsAs = "BUILD_FAILED", remedy } = options;
    this.#proxy.unreached.clear();
    const { ending, output, stdout } = await this.#spawn(program, args, options);
    if (ending === undefined) return stdout;
    const lines = stripVTControlCharacters(output)
      .split("\n")
      .filter((line) => line.trim() && !line.includes("complete log"));
    const unreached = [...this.#proxy.unreached].map(
      ([host, reason]) => `The build could not reach ${host}: ${reason}.`,
    );
    const message = [`\`${name}\` failed (${ending}). Its last output:`, ...lines.slice(-SHOWN_LINES), ...unreached];
    const forNetwork =
      "A build reaches the host's registries, and otherwise only what its function may: see --allow and FW_EGRESS.";
    const isNetworksFault = unreached.length > 0 && failsAs === "DEPENDENCIES_FAILED";
    throw new FwError(failsAs, message.join("\n"), { remedy: isNetworksFault ? forNetwork : remedy });
  }

  /** Shows nothing. Returns the end of the program's output if it succeeded. */
  async attempt(program: string, args: string[], options: RunOptions = {}): Promise<string | undefined> {
    const { ending, output } = await this.#spawn(program, args, { ...options, isQuiet: true });
    return ending === undefined ? output : undefined;
  }

  /** Runs a command that the project itself has written for a shell. */
  async runScript(command: string, options: RunOptions): Promise<void> {
    await this.run("/bin/sh", ["-c", command], { ...options, name: command });
  }

  [Symbol.dispose](): void {
    this.#proxy[Symbol.dispose]();
  }

  /** `ending` says how it failed, if it did. */
  async #spawn(
    program: string,
    args: string[],
    { cwd = this.#root, env, path = [], isQuiet }: RunOptions,
  ): Promise<{ ending: string | undefined; output: string; stdout: string }> {
    const PATH = [...path, this.#env.PATH].join(":");
    const child = spawn(program, args, { cwd, env: { ...env, ...this.#env, PATH }, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-KEPT_CHARS);
        if (!isQuiet) process.stdout.write(text);
      });
    }
    let stdout = "";
    child.stdout.on("data", (text: string) => {
      if (stdout.length < MAX_STDOUT_CHARS) stdout += text;
    });
    const closed = new Promise((resolve) => child.once("close", resolve));
    const [status, signal] = await once(child, "exit");
    await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    return { ending: status === 0 ? undefined : (signal ?? `status ${status}`), output, stdout };
  }
}

function usualVariables({ scratch }: Workplace, home: string): Variables {
  const { PATH = "", LANG = "", PYTHONTZPATH = "" } = process.env;
  return {
    PATH,
    LANG,
    PYTHONTZPATH,
    HOME: home,
    TMPDIR: scratch,
    CI: "true",
    NO_COLOR: "1",
    // By default V8 would stop at a quarter of the machine's memory.
    NODE_OPTIONS: `--max-old-space-size=${Math.floor((totalmem() * HEAP_SHARE) / MIB)}`,
    PYTHONDONTWRITEBYTECODE: "1",
    // node-gyp would otherwise download Node's headers.
    npm_package_config_node_gyp_nodedir: dirname(dirname(process.execPath)),
    // conda's builds remember their own compilers, at paths of the host.
    CC: "gcc",
    CXX: "g++",
    LDSHARED: "gcc -shared",
    LDCXXSHARED: "g++ -shared",
    // A build tells nobody what it builds.
    DO_NOT_TRACK: "1",
    NEXT_TELEMETRY_DISABLED: "1",
    NUXT_TELEMETRY_DISABLED: "1",
    ASTRO_TELEMETRY_DISABLED: "1",
    YARN_ENABLE_TELEMETRY: "0",
    SCARF_ANALYTICS: "false",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  };
}

/** Each tool has its own names for a proxy and for the authorities that it trusts. */
function networkVariables(proxy: string, { authorityFile, bundleFile }: Certificates): Variables {
  const proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
  const bundles = ["SSL_CERT_FILE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"];
  return {
    ...Object.fromEntries(proxies.map((name) => [name, proxy])),
    ...Object.fromEntries(bundles.map((name) => [name, bundleFile])),
    NODE_EXTRA_CA_CERTS: authorityFile,
    GIT_TERMINAL_PROMPT: "0",
  };
}

/** Lock files name the large hosts by their SSH addresses, even for public repositories, and a build has no SSH key. */
function writeGitSettings(home: string, credentials: string | undefined): void {
  const rewrites = GIT_HOSTS.map(
    (host) => `[url "https://${host}/"]\ninsteadOf = ssh://git@${host}/\ninsteadOf = git@${host}:\n`,
  );
  writeFileSync(join(home, ".gitconfig"), `${rewrites.join("")}[credential]\nhelper = store\n`);
  writeFileSync(join(home, ".git-credentials"), `${credentials ?? ""}\n`, { mode: 0o600 });
}
