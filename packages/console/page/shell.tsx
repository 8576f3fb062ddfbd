/** What surrounds every page for one key. It is made anew for the next key, so nothing of this one stays. */
import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { type Address, linkTo } from "./address.ts";
import { type Access, Api, messageOf, OPERATOR_NAMESPACE, Refusal } from "./api.ts";
import { clockTime } from "./format.ts";
import { CallPage } from "./pages/call.tsx";
import { CallsPage } from "./pages/calls.tsx";
import { ClusterPage } from "./pages/cluster.tsx";
import { FunctionPage } from "./pages/function.tsx";
import { FunctionsPage } from "./pages/functions.tsx";
import { PipelinesPage } from "./pages/pipelines.tsx";
import { REFRESH_MS, SessionContext, useLoaded } from "./session.ts";

const ANSWER_MS = 5000;

interface ShellProps {
  apiKey: string;
  address: Address;
  onSignOut(reason?: string): void;
}

function pagesFor(access: Access): string[] {
  if (access.function !== undefined) return ["Functions", "Calls"];
  return ["Functions", "Calls", "Pipelines", ...(access.namespace === OPERATOR_NAMESPACE ? ["Cluster"] : [])];
}

function pageAt(address: Address): VNode {
  const { page, name } = address;
  if (page === "calls") return name ? <CallPage key={name} id={name} /> : <CallsPage {...address} />;
  if (page === "cluster") return <ClusterPage />;
  if (page === "pipelines") return <PipelinesPage {...address} />;
  return name ? <FunctionPage key={name} name={name} /> : <FunctionsPage {...address} />;
}

export function Shell({ apiKey, address, onSignOut }: ShellProps): VNode {
  const api = useMemo(() => new Api(apiKey), [apiKey]);
  const ask = async () => ({ access: await api.get<Access>("key", {}, ANSWER_MS), at: Date.now() });
  const { value: lastAnswer, error } = useLoaded(apiKey, ask, REFRESH_MS);
  const access = lastAnswer?.access;
  const session = useMemo(() => access && { api, access }, [api, access?.namespace]);
  useEffect(() => {
    if (error instanceof Refusal && error.status === 401) onSignOut(error.message);
  }, [error]);

  // Someone who uses the keyboard goes on from the top of the new page.
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${address.name ?? address.page} - Fireworks`;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [address.page, address.name, session]);

  const isStale = error !== undefined;
  return (
    <>
      <header>
        <div class="menu">
          <span class="brand">Fireworks</span>
          <nav aria-label="Console">
            {(access ? pagesFor(access) : []).map((title) => (
              <a
                key={title}
                href={linkTo(title.toLowerCase())}
                aria-current={address.page === title.toLowerCase() ? "page" : undefined}
              >
                {title}
              </a>
            ))}
          </nav>
          {access && (
            <span class="whose">
              Namespace <strong>{access.namespace}</strong>
              {access.scope !== "owner" && `, with a key to ${access.scope}`}
            </span>
          )}
          <button type="button" class="quiet" onClick={() => onSignOut()}>
            Sign out
          </button>
        </div>
        {isStale && (
          <p class="notice" role="alert">
            {messageOf(error)} {lastAnswer && `What is shown is stale, as of ${clockTime(lastAnswer.at)}.`}
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1} class={isStale ? "stale" : undefined}>
        {session && <SessionContext.Provider value={session}>{pageAt(address)}</SessionContext.Provider>}
      </main>
    </>
  );
}
