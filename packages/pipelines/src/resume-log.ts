import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { z } from "zod";

const FORMAT = 1;
const Entry = z.union([z.object({ id: z.string(), result: z.unknown() }), z.object({ object: z.string() })]);

/**
 * The file OUTPUT.journal, which lets the same run, started again, go on from where it stopped. Its first line names
 * the run. Each later line is JSON: the result of a finished task, or the key of an object to delete at the end.
 */
export class ResumeLog {
  /** Every object that an attempt was told to write. */
  readonly objects: string[] = [];
  readonly #path: string;
  readonly #results = new Map<string, unknown>();

  /** A file with another digest was left by a different run, and is replaced. */
  constructor(path: string, digest: string) {
    this.#path = path;
    const heading = JSON.stringify({ format: FORMAT, digest });
    const [first, ...lines] = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    if (first !== heading) {
      writeFileSync(path, heading);
      return;
    }
    for (const line of lines) {
      try {
        const entry = Entry.parse(JSON.parse(line));
        if ("object" in entry) this.objects.push(entry.object);
        else this.#results.set(entry.id, entry.result);
      } catch {
        // An interruption cut the line short, so that work is done again.
      }
    }
  }

  resultOf(id: string): unknown {
    return this.#results.get(id);
  }

  note(entry: z.infer<typeof Entry>): void {
    if ("object" in entry) this.objects.push(entry.object);
    appendFileSync(this.#path, `\n${JSON.stringify(entry)}`);
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }
}
