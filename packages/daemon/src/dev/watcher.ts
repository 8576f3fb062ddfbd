import { type FSWatcher, readdirSync, statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";

/** An editor's save is several events, so a change is reported only after this long without another. */
const SETTLE_MS = 30;
const NEVER_WATCHED = /^(?:\..*|node_modules|__pycache__|venv)$/;

/** Watches folders, not files: many editors save by replacing the file, which would end a watch on it. */
export class Watcher implements Disposable {
  readonly #onChange: () => void;
  #watchers: FSWatcher[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Replaces what is watched. Call it after each change, which may have made new folders. */
  follow(paths: string[]): void {
    const old = this.#watchers;
    this.#watchers = [];
    for (const path of paths) {
      this.#add(dirname(path), basename(path));
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) this.#addTree(path);
    }
    for (const watcher of old) watcher.close();
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.follow([]);
  }

  #addTree(folder: string): void {
    const exists = this.#add(folder);
    if (!exists) return;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && !NEVER_WATCHED.test(entry.name)) this.#addTree(join(folder, entry.name));
    }
  }

  /** Watches a folder, or `only` one name in it. Returns false if the folder is not there. */
  #add(folder: string, only?: string): boolean {
    const listener = (_event: string, name: string | null): void => {
      const isIgnored = only ? name !== only : NEVER_WATCHED.test(name ?? "");
      if (isIgnored) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.#onChange, SETTLE_MS);
    };
    try {
      // A watch that fails, as when its folder goes, must not end `fw dev`. The next build makes all watches anew.
      this.#watchers.push(watch(folder, listener).on("error", () => {}));
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
      throw error;
    }
  }
}
