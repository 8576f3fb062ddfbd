import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { FwError, type Role, type Settings, variablesFor } from "@fireworks/core";
import { run } from "@fireworks/native";
import { CHECKOUT } from "./toolchain.ts";

const UNIT = "fireworks.service";
const NOT_FOR_A_SERVER = /^FW_(?:URL|KEY|LAUNCHER)$/;

/** Keeps one installation running under systemd: the system's, or the user's own. */
export class ServiceUnit {
  readonly path: string;
  readonly #variablesPath: string;
  readonly #isUsers: boolean;

  constructor(isUsers: boolean) {
    const config = isUsers ? process.env.XDG_CONFIG_HOME || join(homedir(), ".config") : "/etc";
    this.path = join(config, "systemd", isUsers ? "user" : "system", UNIT);
    this.#variablesPath = join(config, "fireworks.env");
    this.#isUsers = isUsers;
  }

  /** Whether it is there, and runs this installation. */
  serves({ home }: Settings): boolean {
    return (
      existsSync(this.#variablesPath) && readFileSync(this.#variablesPath, "utf8").includes(`FW_HOME=${quoted(home)}\n`)
    );
  }

  /** The settings are this command's own. `stopOwn` ends a platform that was started by hand. */
  async install(settings: Settings, role: Role, stopOwn: () => Promise<unknown>): Promise<void> {
    await this.#systemctl("show-environment").catch((cause) => {
      const remedy = "Have this host's service manager run `fw serve`, and stop it with SIGTERM.";
      throw new FwError("HOST_UNSUPPORTED", "systemd does not manage this host, or this user.", { remedy, cause });
    });
    const variables = Object.entries({ ...process.env, ...variablesFor(settings) })
      .filter(([name, value]) => value && /^(?:FW|OTEL)_/.test(name) && !NOT_FOR_A_SERVER.test(name))
      .map(([name, value]) => `${name}=${quoted(value ?? "")}\n`);
    await mkdir(dirname(this.path), { recursive: true });
    await writeFile(this.#variablesPath, variables.join(""), { mode: 0o600 });
    await writeFile(this.path, this.#text(role));
    await this.#systemctl("daemon-reload");
    await this.#systemctl("enable", UNIT);
    await this.#systemctl("stop", UNIT);
    await stopOwn();
    await this.#systemctl("start", UNIT);
    // Without it, a user's services start only at login.
    if (this.#isUsers) await run("loginctl", ["enable-linger"]);
  }

  /** Tells whether there was one. */
  async remove(): Promise<boolean> {
    if (!existsSync(this.path)) return false;
    await this.#systemctl("disable", "--now", UNIT);
    for (const path of [this.path, this.#variablesPath]) await rm(path, { force: true });
    await this.#systemctl("daemon-reload");
    return true;
  }

  #text(role: Role): string {
    const literal = (text: string): string => text.replaceAll("%", "%%");
    const launcher = process.env.FW_LAUNCHER ?? join(CHECKOUT, "fw");
    const lines: Record<string, string> = {
      Description: "Fireworks",
      Environment: `${literal(quoted(`HOME=${homedir()}`))} FW_CGROUPS=delegated`,
      EnvironmentFile: literal(this.#variablesPath),
      ExecStart: `${literal(quoted(launcher))} serve --role ${role}`,
      WantedBy: this.#isUsers ? "default.target" : "multi-user.target",
    };
    return readFileSync(join(CHECKOUT, "deploy/systemd/fireworks@.service"), "utf8")
      .replace(/^#.*/, "# Written by `fw service install`.")
      .replace(/^(\w+)=.*$/gm, (line, key: string) => (lines[key] ? `${key}=${lines[key]}` : line));
  }

  #systemctl(...args: string[]): Promise<string> {
    return run("systemctl", this.#isUsers ? ["--user", ...args] : args, { timeoutMs: 600_000 });
  }
}

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;
