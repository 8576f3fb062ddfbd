/** Reads what JavaScript cannot: a function's variables, private fields, a proxy's target, a weak map's entries. */
import type { Runtime } from "node:inspector";

/** Each by the inspector's name for it, such as `[[Scopes]]` or `#count`. */
export type HiddenParts = Map<string, unknown>;

interface Property {
  name: string;
  value?: Runtime.RemoteObject | undefined;
}

interface Properties {
  result: Property[];
  internalProperties?: Property[];
  privateProperties?: Property[];
}

const MAILBOX_KEY = "fireworks.mailbox";
const BATCH = 200;
/** These are descriptions that the inspector makes anew each time, or that other parts already tell. */
const UNINTERESTING = new Set(["[[FunctionLocation]]", "[[GeneratorLocation]]", "[[Prototype]]", "[[IsGenerator]]"]);

/**
 * Asks V8's inspector, which on the same thread answers at once. It speaks of objects only by id, so they are passed
 * through a mailbox: an object that both sides can reach.
 */
export class HiddenPartsReader implements Disposable {
  // It is loaded only here, so that it is in no snapshot that has no use for it.
  readonly #session = new (process.getBuiltinModule("inspector").Session)();
  readonly #mailbox: { values: unknown[] } = { values: [] };
  readonly #mailboxId: string | undefined;

  constructor() {
    this.#session.connect();
    const key = Symbol.for(MAILBOX_KEY);
    Reflect.set(globalThis, key, this.#mailbox);
    const expression = `globalThis[Symbol.for("${MAILBOX_KEY}")]`;
    this.#mailboxId = this.#ask<{ result: Runtime.RemoteObject }>("evaluate", { expression }).result.objectId;
    Reflect.deleteProperty(globalThis, key);
  }

  read(objects: object[]): HiddenParts[] {
    const parts: HiddenParts[] = [];
    for (let start = 0; start < objects.length; start += BATCH) {
      parts.push(...this.#readBatch(objects.slice(start, start + BATCH)));
    }
    return parts;
  }

  [Symbol.dispose](): void {
    this.#session.disconnect();
  }

  #readBatch(objects: object[]): HiddenParts[] {
    const described = this.#idsOf(objects).map((objectId, index) => {
      const found = this.#propertiesOf(objectId, true);
      // JavaScript cannot list a typed array's named properties without listing every index too.
      const named = ArrayBuffer.isView(objects[index]) ? found.result : [];
      const all = [...(found.internalProperties ?? []), ...(found.privateProperties ?? []), ...named];
      return all.filter(({ name, value }) => value && !UNINTERESTING.has(name));
    });
    const values = this.#valuesOf(described.flat().map(({ value }) => value as Runtime.RemoteObject)).values();
    // A class and its parent may each have a private field of one name.
    const keyOf = (name: string, index: number): string => (name.startsWith("#") ? `${name} ${index}` : name);
    return described.map((all) => new Map(all.map(({ name }, index) => [keyOf(name, index), values.next().value])));
  }

  #idsOf(objects: object[]): string[] {
    this.#mailbox.values = objects;
    const list = this.#callOnMailbox("function () { return this.values }", []);
    const elements = this.#propertiesOf(list.objectId as string, false).result.slice(0, objects.length);
    return elements.map(({ value }) => value?.objectId as string);
  }

  #valuesOf(described: Runtime.RemoteObject[]): unknown[] {
    const given = described.map(({ objectId, unserializableValue, value }) => ({
      objectId,
      unserializableValue,
      value,
    }));
    this.#callOnMailbox("function (...values) { this.values = values }", given);
    return this.#mailbox.values;
  }

  #propertiesOf(objectId: string, nonIndexedPropertiesOnly: boolean): Properties {
    return this.#ask("getProperties", { objectId, ownProperties: true, nonIndexedPropertiesOnly });
  }

  #callOnMailbox(functionDeclaration: string, given: Runtime.CallArgument[]): Runtime.RemoteObject {
    const request = { objectId: this.#mailboxId, functionDeclaration, arguments: given };
    return this.#ask<{ result: Runtime.RemoteObject }>("callFunctionOn", request).result;
  }

  #ask<Reply>(method: string, parameters: object): Reply {
    let answer: { error: Error | null; reply: unknown } | undefined;
    this.#session.post(`Runtime.${method}`, parameters, (error, reply) => {
      answer = { error, reply };
    });
    if (!answer || answer.error) throw answer?.error ?? new Error("The inspector did not answer.");
    return answer.reply as Reply;
  }
}
