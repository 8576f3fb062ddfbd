/**
 * Proves that some code has changed no object that later code can see.
 *
 * It walks from the roots to every object that they lead to: through properties, and through what only the inspector
 * shows, such as the variables that a function closes over. It keeps a list of each object's values. Later it lists the
 * same objects again. If each list is as it was, value for value, then no new object can be reached either, and nothing
 * has changed. Whatever cannot be read, or is too large to read, counts as changed.
 *
 * The variables inside Node's own modules are left out. process-state.ts reads what of them a function can set.
 */
import { HiddenPartsReader } from "./hidden-parts.ts";
import { mayHideParts, type State, stateOf, Unreadable } from "./object-state.ts";
import { isObject } from "./platform.ts";

/** The inspector takes about 0.2 ms for each, and there is more than one walk. */
const MOST_INSPECTED = 6000;
const MOST_VALUES = 8_000_000;

export class StateRecord {
  readonly #states = new Map<object, State>();
  /** Why there can be no proof. */
  #unreadable: string | undefined;

  /** The walk does not enter the objects that `isLeftOut` picks. */
  constructor(roots: unknown[], isLeftOut: (object: object) => boolean) {
    try {
      this.#walk(roots, isLeftOut);
    } catch (thrown) {
      this.#states.clear();
      this.#unreadable = whyUnreadable(thrown);
    }
  }

  /** Says what has changed, in words that follow "The sample". Undefined if nothing has. */
  findChange(): string | undefined {
    if (this.#unreadable) return this.#unreadable;
    try {
      // The objects that need no inspector come first, since a change in them is found sooner.
      const { true: hiding = [], false: plain = [] } = Object.groupBy(
        this.#states.keys(),
        (object) => `${mayHideParts(object)}`,
      );
      using reader = new HiddenPartsReader();
      return this.#compare(statesOf(plain, reader)) ?? this.#compare(statesOf(hiding, reader));
    } catch (thrown) {
      return whyUnreadable(thrown);
    }
  }

  #compare(states: Iterable<[object, State]>): string | undefined {
    for (const [object, now] of states) {
      const before = this.#states.get(object) ?? [];
      const longer = now.length > before.length ? now : before;
      const index = longer.findIndex(
        (_, at) => at >= Math.min(now.length, before.length) || !Object.is(now[at], before[at]),
      );
      if (index < 0) continue;
      const name = longer[index - (index % 2)];
      return `changed ${describe(name, object)}`;
    }
    return undefined;
  }

  #walk(roots: unknown[], isLeftOut: (object: object) => boolean): void {
    using reader = new HiddenPartsReader();
    const seen = new Set<object>();
    const isNew = (value: unknown): value is object => {
      if (!isObject(value) || seen.has(value)) return false;
      seen.add(value);
      return !isLeftOut(value);
    };
    let inspected = 0;
    let values = 0;
    for (let level = roots.filter(isNew); level.length > 0; ) {
      inspected += level.filter(mayHideParts).length;
      if (inspected > MOST_INSPECTED) throw new Unreadable(`more than ${MOST_INSPECTED} functions and instances`);
      const next: object[] = [];
      for (const [object, state] of statesOf(level, reader)) {
        values += state.length;
        if (values > MOST_VALUES) throw new Unreadable("too much data");
        this.#states.set(object, state);
        for (const value of state) if (isNew(value)) next.push(value);
      }
      level = next;
    }
  }
}

function* statesOf(objects: object[], reader: HiddenPartsReader): Generator<[object, State]> {
  const hiding = objects.filter(mayHideParts);
  const hidden = new Map(reader.read(hiding).map((parts, index) => [hiding[index], parts]));
  for (const object of objects) yield [object, stateOf(object, hidden.get(object))];
}

function describe(name: unknown, owner: object): string {
  if (Array.isArray(owner)) return "an array";
  // The names that stand for no variable or property, such as "a Map", have a space.
  return typeof name === "string" && name.includes(" ") ? name : `\`${String(name).slice(0, 60)}\``;
}

/** Any other failure, such as that of a getter in native code, equally leaves the proof unmade. */
function whyUnreadable(thrown: unknown): string {
  const holding = thrown instanceof Unreadable ? thrown.message : `something that cannot be read (${thrown})`;
  return `cannot be shown to have changed nothing, since the function holds ${holding}`;
}
