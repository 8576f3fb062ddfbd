import { randomBytes } from "node:crypto";
import { mkdir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { removeTree } from "@fireworks/native";

/** For what a build has not finished. It is emptied at start-up. */
export const workFolder = ({ home }: Settings): string => join(home, "work");

/** Finished templates, named `VERSION-ID.RANDOM`: a rebuilt one never takes a name that a restore may be reading. */
export class TemplateFolders {
  readonly #parent: string;

  private constructor(parent: string) {
    this.#parent = parent;
  }

  static async open(settings: Settings, name: string): Promise<TemplateFolders> {
    await removeTree(workFolder(settings));
    await mkdir(join(settings.home, name), { recursive: true, mode: 0o700 });
    return new TemplateFolders(join(settings.home, name));
  }

  async find(versionId: string): Promise<string | undefined> {
    const name = (await readdir(this.#parent)).find((entry) => versionOf(entry) === versionId);
    return name && join(this.#parent, name);
  }

  /** Moves a finished folder in, in place of the version's old one. */
  async adopt(versionId: string, finished: string): Promise<string> {
    await this.remove((id) => id === versionId);
    const folder = join(this.#parent, `${versionId}.${randomBytes(4).toString("hex")}`);
    await rename(finished, folder);
    return folder;
  }

  async remove(unwanted: (versionId: string) => boolean): Promise<void> {
    for (const name of await readdir(this.#parent)) {
      if (unwanted(versionOf(name))) await removeTree(join(this.#parent, name));
    }
  }
}

const versionOf = (folderName: string): string => folderName.split(".")[0] ?? "";
