import { render, type VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { addressIn, linkTo } from "./address.ts";
import { Problem } from "./parts/basics.tsx";
import { forgetKey, markHistoryEntry, savedKey, saveKey } from "./saved-key.ts";
import { Shell } from "./shell.tsx";

const HOME = linkTo("functions");

/** The link of `fw console` has a key in its fragment, which is taken out of the address at once. */
function takeLinkedKey(): string | undefined {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null || location.hash.startsWith("#/")) return undefined;
  saveKey(key);
  markHistoryEntry(HOME);
  return key;
}

function SignIn({ problem, onKey }: { problem: string | undefined; onKey(key: string): void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Fireworks";
    input.current?.focus();
  }, []);
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onKey(input.current?.value ?? "");
  }
  return (
    <main>
      <form class="card sign-in" onSubmit={submit}>
        <h1 class="brand">Fireworks</h1>
        <label>
          Key
          <input ref={input} type="password" autocomplete="off" required />
        </label>
        <button type="submit">Sign in</button>
        <Problem>{problem}</Problem>
        <p class="faint">
          <code>fw status</code> shows it. It is kept in this tab until you sign out.
        </p>
      </form>
    </main>
  );
}

function Console(): VNode {
  const [key, setKey] = useState(() => takeLinkedKey() ?? savedKey());
  const [address, setAddress] = useState(() => addressIn(location.hash));
  const [problem, setProblem] = useState<string>();

  useLayoutEffect(() => {
    // Unlike "hashchange", this also tells of a link to the page that is open, which empties its entry's state.
    addEventListener("popstate", () => {
      const linked = takeLinkedKey();
      if (linked !== undefined) setKey(linked);
      markHistoryEntry();
      setAddress(addressIn(location.hash));
    });
    // A browser may bring back a whole page as it was left, after its user has signed out on a later one.
    addEventListener("pageshow", ({ persisted }) => persisted && setKey(savedKey()));
  }, []);

  function signIn(given: string): void {
    saveKey(given);
    setKey(given);
  }

  function signOut(reason?: string): void {
    forgetKey();
    // The address may name one of this namespace's functions or calls.
    markHistoryEntry(HOME);
    setAddress(addressIn(HOME));
    setProblem(reason);
    setKey(undefined);
  }

  if (key === undefined) return <SignIn problem={problem} onKey={signIn} />;
  return <Shell key={key} apiKey={key} address={address} onSignOut={signOut} />;
}

render(<Console />, document.body);
