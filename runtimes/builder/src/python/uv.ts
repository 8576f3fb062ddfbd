/** Installs Python packages with uv. The lock files of Poetry and Pipenv are read by those tools, and handed to it. */
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { FwError, type Workplace } from "@fireworks/core";
import type { RunOptions, Toolbox } from "../tools/toolbox.ts";
import { guestCompilerStack, PYTHON, pythonVersion, sitePackagesIn, VENV } from "./environment.ts";

const STALE_LOCK = /needs to be updated|changed significantly|out-of-date|out of date/;
const OTHER_PYTHON =
  /No interpreter found for Python|incompatible with the project's Python requirement|is not supported by the project/;
const POETRY = ["--from=poetry>=2,<3", "--with=poetry-plugin-export", "poetry"];

export class Uv {
  readonly #tools: Toolbox;
  readonly #place: Workplace;
  readonly #options: RunOptions;

  constructor(tools: Toolbox, place: Workplace, variables: Record<string, string> = {}) {
    const venv = join(place.root, VENV);
    this.#tools = tools;
    this.#place = place;
    this.#options = {
      failsAs: "DEPENDENCIES_FAILED",
      env: {
        VIRTUAL_ENV: venv,
        UV_PROJECT_ENVIRONMENT: venv,
        UV_PYTHON_DOWNLOADS: "never",
        UV_LINK_MODE: "copy",
        UV_NO_PROGRESS: "1",
        UV_HTTP_TIMEOUT: "300",
        POETRY_KEYRING_ENABLED: "false",
        PIPENV_VERBOSITY: "-1",
        ...variables,
      },
    };
  }

  /** The guest's own packages show through, so that a build step can import them as the function will. */
  async createEnvironment(): Promise<void> {
    const flags = ["--quiet", "--no-project", "--relocatable", "--system-site-packages", `--python=${PYTHON}`];
    await this.#run(["venv", ...flags, VENV]);
  }

  /**
   * Resolves what no lock file has. It prefers the guest's own numpy and Numba, which are a pair, and then releases
   * that have a wheel over newer ones that would have to be compiled.
   */
  async resolveAndInstall(requirements: string[]): Promise<void> {
    const pins = join(this.#place.scratch, "pins.txt");
    writeFileSync(pins, guestCompilerStack().join("\n"));
    const install = ["pip", "install", ...requirements];
    for (const preference of [
      ["--only-binary=:all:", `--constraints=${pins}`],
      ["--only-binary=:all:"],
      [`--constraints=${pins}`],
    ]) {
      const output = await this.#tools.attempt(this.#tools.uv, [...install, ...preference], this.#options);
      if (output === undefined) continue;
      process.stdout.write(output);
      return;
    }
    await this.#run(install);
  }

  followUvLock(withProject: boolean): Promise<void> {
    const flags = ["--locked", "--no-default-groups", ...(withProject ? [] : ["--no-install-project"])];
    return this.#explained("uv.lock", "pyproject.toml", "uv lock", () => this.#run(["sync", ...flags]));
  }

  followPoetry(): Promise<void> {
    const exported = join(this.#place.scratch, "exported.txt");
    return this.#explained("poetry.lock", "pyproject.toml", "poetry lock", async () => {
      await this.#runTool("poetry export", [
        ...POETRY,
        "export",
        "--only=main",
        "--with-credentials",
        `--output=${exported}`,
      ]);
      await this.#run(["pip", "install", "--no-deps", "--index-strategy=unsafe-best-match", "-r", exported]);
    });
  }

  followPipenv(): Promise<void> {
    const { root } = this.#place;
    return this.#explained("Pipfile.lock", "Pipfile", "pipenv lock", async () => {
      const first = existsSync(join(root, "Pipfile.lock")) ? "verify" : "lock";
      await this.#runTool(`pipenv ${first}`, ["pipenv", first]);
      const lines = await this.#runTool("pipenv requirements", ["pipenv", "requirements", "--hash"], { isQuiet: true });
      writeFileSync(join(this.#place.scratch, "exported.txt"), lines);
      await this.#run([
        "pip",
        "install",
        "--no-deps",
        "--index-strategy=unsafe-best-match",
        "-r",
        join(this.#place.scratch, "exported.txt"),
      ]);
    });
  }

  async installInto(folder: string, name: string): Promise<void> {
    await this.#run(["pip", "install", "--no-config", `--python=${PYTHON}`, `--target=${folder}`, name]);
    await this.compile(folder);
  }

  /** A guest's drives are read-only, so what is not compiled here would be compiled again at every import. */
  async compile(folder = sitePackagesIn(this.#place.root)): Promise<void> {
    // Packages ship files that are not valid Python, such as templates. Those fail at import, as they would anywhere.
    await this.#tools.attempt(PYTHON, [
      "-I",
      "-m",
      "compileall",
      "-qq",
      "-j0",
      "--invalidation-mode=unchecked-hash",
      folder,
    ]);
  }

  /** An editable package is a path in a `.pth` file. Without guests, the function runs in another folder than this. */
  makePathsRelative(): void {
    const { root } = this.#place;
    for (const name of globSync("*.pth", { cwd: sitePackagesIn(root) })) {
      const file = join(sitePackagesIn(root), name);
      const lines = readFileSync(file, "utf8").split("\n");
      writeFileSync(
        file,
        lines.map((line) => (line.startsWith(root) ? relative(dirname(file), line) : line)).join("\n"),
      );
    }
  }

  async #run(args: string[]): Promise<void> {
    const name = `uv ${args.slice(0, args[0] === "pip" ? 2 : 1).join(" ")}`;
    await this.#tools.run(this.#tools.uv, args, { ...this.#options, name });
  }

  #runTool(name: string, args: string[], options: RunOptions = {}): Promise<string> {
    const tool = ["tool", "run", "--quiet", "--no-config", `--python=${PYTHON}`];
    return this.#tools.run(this.#tools.uv, [...tool, ...args], { ...this.#options, ...options, name });
  }

  async #explained(lockFile: string, manifest: string, command: string, install: () => Promise<void>): Promise<void> {
    try {
      await install();
    } catch (thrown) {
      const { message } = FwError.from(thrown);
      if (STALE_LOCK.test(message)) {
        throw new FwError("DEPENDENCIES_FAILED", `${lockFile} does not agree with ${manifest}. ${message}`, {
          remedy: `Run \`${command}\` in the project, and deploy again.`,
        });
      }
      if (!OTHER_PYTHON.test(message)) throw thrown;
      throw new FwError(
        "DEPENDENCIES_FAILED",
        `${manifest} asks for another Python, but this platform has only ${pythonVersion()}. ${message}`,
        {
          remedy: `Allow ${pythonVersion()} there, run \`${command}\`, and deploy again.`,
        },
      );
    }
  }
}
