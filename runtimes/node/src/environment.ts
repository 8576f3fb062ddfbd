import { syncBuiltinESMExports } from "node:module";
import { getCallSites, types } from "node:util";

type Variables = Record<string, string>;

const real = process.env;

/** The process's variables: those of the function, and over them those of one call. */
export class Environment {
  #lasting: Variables = {};
  #current: Variables = {};
  #withheld = new Set<string>();
  #firstRead: SecretRead | undefined;
  #firstCopy: string | undefined;

  /** Until `stopWatching`, notes any read of a withheld secret. It is not among the keys, so a copy does not read it. */
  begin(lasting: Variables, withheld: string[]): void {
    Object.assign(real, lasting);
    this.#lasting = { ...(real as Variables) };
    if (withheld.length === 0) return;
    this.#withheld = new Set(withheld);
    const noteRead = (name: string): void => {
      if (!this.#withheld.has(name) || Object.hasOwn(this.#current, name)) return;
      this.#firstRead ??= { name, stack: new Error().stack };
    };
    process.env = new Proxy(real, {
      get: (target, name) => {
        noteRead(name as string);
        return Reflect.get(target, name);
      },
      has: (target, name) => {
        noteRead(name as string);
        return Reflect.has(target, name);
      },
      ownKeys: (target) => {
        // Node and packages list the variables for ends of their own, such as starting a process.
        const isUsers = this.#withheld.size > 0 && /^(?!node:|.*\/node_modules\/)./.test(callerFile());
        if (isUsers) this.#firstCopy ??= new Error().stack;
        return Reflect.ownKeys(target);
      },
      set: (target, name, value) => Reflect.set(target, name, value),
    });
    syncBuiltinESMExports();
  }

  /** The first read of a withheld secret since the last time that this was asked. */
  takeSecretRead(): SecretRead | undefined {
    const read = this.#firstRead;
    this.#firstRead = undefined;
    return read;
  }

  /** Returns the stack of the first copy that the user's code made, which will never hold the secrets. */
  stopWatching(): string | undefined {
    this.#withheld.clear();
    return this.#firstCopy;
  }

  /** Replaces the previous call's variables. */
  setForCall(variables: Variables): void {
    for (const name in this.#current) {
      if (Object.hasOwn(variables, name)) continue;
      if (Object.hasOwn(this.#lasting, name)) real[name] = this.#lasting[name];
      else delete real[name];
    }
    for (const name in variables) real[name] = variables[name];
    // User code may have put a copy in its place.
    if (process.env !== real && !types.isProxy(process.env)) {
      for (const name in this.#current) delete process.env[name];
      Object.assign(process.env, variables);
    }
    this.#current = variables;
  }
}

export interface SecretRead {
  name: string;
  stack: string | undefined;
}

function callerFile(): string {
  return getCallSites(5).find(({ scriptName }) => scriptName && scriptName !== __filename)?.scriptName ?? "";
}
