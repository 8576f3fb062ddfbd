import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { globSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { afterAll, beforeAll, expect, onTestFailed, onTestFinished, vi } from "vitest";

/** The names of a deploy's stages, as one text. */
export const stagesOf = ({ stages }) => stages.map(({ name }) => name).join();
/** Flags for a deploy whose test is about its build. */
export const QUICKLY = ["--no-warmup", "--spares", "0"];

export const CHECKOUT = join(import.meta.dirname, "../..");

/** A platform for the file's tests. `fw` is there once they run. */
export function usePlatform(settings = {}) {
  const context = {
    fw: undefined as Installation,
    /** Writes one file, or a folder of them, and deploys it. */
    async deploy(name, source, ...flags) {
      await context.write(name, source);
      return context.fw.deploy(name, ...flags);
    },
    /** Returns what a deploy that must fail prints. */
    async refused(name, source, ...flags) {
      await context.write(name, source);
      const { status, stderr } = await context.fw.run(["deploy", name, ...flags]);
      expect(status, stderr).toBe(1);
      return stderr;
    },
    write(name, source) {
      onTestFailed(() => console.error(context.log().slice(-4000)));
      const isFile = typeof source === "string" || source instanceof Uint8Array;
      const inFolder = () => Object.entries(source).map(([path, text]) => [`${name}/${path}`, text]);
      return context.fw.write(isFile ? { [name]: source } : Object.fromEntries(inFolder()));
    },
    log: () => readFileSync(join(context.fw.home, "daemon.log"), "utf8"),
  };
  beforeAll(async () => {
    context.fw = await Installation.start(settings);
  });
  afterAll(() => context.fw?.[Symbol.asyncDispose]());
  return context;
}

/** A loopback server that answers "ok" and keeps the paths that it was asked for. With `hold`, it answers on `release`. */
export async function recorder({ hold = false, outlivesTest = false } = {}) {
  const paths = [];
  const { promise: released, resolve: release } = Promise.withResolvers();
  const server = createServer(async (request, response) => {
    paths.push(request.url);
    if (hold) await released;
    response.end("ok");
  });
  if (outlivesTest) server.unref();
  else onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, paths, release };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function hostNetwork() {
  const list = (program, ...args) => execFileSync(program, args, { encoding: "utf8" });
  return {
    links: list("ip", "-brief", "link"),
    tables: list("nft", "list", "tables"),
    forwarding: readFileSync("/proc/sys/net/ipv4/ip_forward", "utf8"),
  };
}

export const jailsIn = (home) => readdirSync(join(home, "run/firecracker"));

/** The sandboxes that were made ahead, and hold no guest. */
export function standbysIn(home) {
  const cwd = join(home, "run/firecracker");
  return globSync("*/vmm.pid", { cwd }).flatMap((path) => {
    try {
      const pid = Number.parseInt(readFileSync(join(cwd, path), "utf8"), 10);
      return readFileSync(`/proc/${pid}/comm`, "utf8") === "standby\n" ? [{ jail: dirname(path), pid }] : [];
    } catch {
      // It has gone since it was listed.
      return [];
    }
  });
}
