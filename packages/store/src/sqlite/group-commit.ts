import type { Database } from "./database.ts";

interface Group {
  writes: (() => void)[];
  done: PromiseWithResolvers<void>;
  turn: NodeJS.Immediate;
}

/** Replies wait for these writes, so no time is spent on gathering: one turn of the event loop shares a commit. */
export class GroupCommit implements Disposable {
  readonly database: Database;
  #group: Group | undefined;

  constructor(database: Database) {
    this.database = database;
  }

  write(write: () => void): Promise<void> {
    this.#group ??= { writes: [], done: Promise.withResolvers(), turn: setImmediate(() => this.flush()) };
    this.#group.writes.push(write);
    return this.#group.done.promise;
  }

  /** Commits now. A failure goes to those who wrote. */
  flush(): void {
    if (!this.#group) return;
    const { writes, done, turn } = this.#group;
    this.#group = undefined;
    clearImmediate(turn);
    try {
      this.database.transaction(() => {
        for (const write of writes) write();
      });
      done.resolve();
    } catch (error) {
      done.reject(error);
    }
  }

  [Symbol.dispose](): void {
    this.flush();
  }
}
