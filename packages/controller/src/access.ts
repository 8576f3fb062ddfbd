/** What a key may do. */
import { FwError, type KeyScope, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { FullName } from "./entities/schemas.ts";

export const SYSTEM_NAMESPACE = "whisk.system";

/** The scope of a namespace's own key is `owner`. */
export type Scope = KeyScope | "owner";
/** What a route asks of a request's key. */
export type RouteScope = Scope | "any key" | "none";

export interface Access {
  namespace: string;
  keyId: string;
  scope: Scope;
  /** The only function that it is good for. */
  function?: string | undefined;
}

const INCLUDED: Record<Scope, Scope[]> = {
  invoke: ["invoke"],
  read: ["read"],
  deploy: ["invoke", "read", "deploy"],
  owner: ["invoke", "read", "deploy", "owner"],
};

const hasScope = ({ scope }: Access, needed: RouteScope): boolean =>
  needed === "none" || needed === "any key" || INCLUDED[scope].includes(needed);

const refusal = (message: string): FwError =>
  new FwError("FORBIDDEN", message, { remedy: "Use another key. `fw key list` shows what each may do." });

export function requireScope(access: Access, needed: RouteScope): void {
  if (hasScope(access, needed)) return;
  const wanted = needed === "owner" ? "the namespace's own key" : `the scope ${needed}`;
  throw refusal(`This needs ${wanted}, and the key has the scope ${access.scope}.`);
}

export function requireOperator({ namespace }: Access, what: string): void {
  if (namespace !== OPERATOR_NAMESPACE) throw new FwError("FORBIDDEN", `Only the operator's key ${what}.`);
}

export const coversFunction = (access: Access, name: string | undefined): boolean =>
  access.function === undefined || access.function === name;

/** With no name, this asks for a key that covers the whole namespace. */
export function requireFunction(access: Access, name: string | undefined): void {
  if (!coversFunction(access, name)) throw refusal(`The key is only for the function "${access.function}".`);
}

/** Another namespace's shared function can ask for its caller's own key, which a narrower key must not give away. */
export function requireTrusted(access: Access, { namespace }: Pick<FullName, "namespace">): void {
  if (access.scope === "owner" || namespace === access.namespace || namespace === SYSTEM_NAMESPACE) return;
  throw refusal(`Only the namespace's own key may use what "${namespace}" shares.`);
}

/** A built-in action changes feeds, so calling one counts as deploying. */
const scopeToCall = (type: string): Scope => (type === "built-in" ? "deploy" : "invoke");

/** `name` is the one that the request used. */
export function requireCall(access: Access, name: string, { type }: { type: string }): void {
  requireScope(access, scopeToCall(type));
  requireFunction(access, name);
}

export function mayCall(access: Access, name: string, { type }: { type: string }): boolean {
  return hasScope(access, scopeToCall(type)) && coversFunction(access, name);
}
