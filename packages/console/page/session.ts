import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { type Access, type Api, messageOf, Refusal } from "./api.ts";

export const REFRESH_MS = 2000;

export interface Session {
  api: Api;
  access: Access;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = (): Session => useContext(SessionContext) as Session;

export const mayChange = ({ scope }: Access): boolean => scope === "deploy" || scope === "owner";

export interface Loaded<Value> {
  /** It stays when a later read fails. */
  value?: Value | undefined;
  error?: unknown;
  reload(): void;
}

/**
 * Reads for as long as the component is shown: again after each `everyMs`, or with none, until it has an answer.
 * When `subject` changes, what was read before is dropped.
 */
export function useLoaded<Value>(subject: string, load: () => Promise<Value>, everyMs?: number): Loaded<Value> {
  const [state, setState] = useState<{ subject: string; value?: Value | undefined; error?: unknown }>({ subject });
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    async function read(): Promise<void> {
      let pauseMs = everyMs;
      try {
        const value = await load();
        if (isCurrent) setState({ subject, value });
      } catch (error) {
        if (isCurrent) setState((old) => ({ subject, value: old.subject === subject ? old.value : undefined, error }));
        if (!(error instanceof Refusal && error.status < 500)) pauseMs ??= REFRESH_MS;
      }
      if (isCurrent && pauseMs !== undefined) readLater(pauseMs);
    }
    function readLater(ms: number): void {
      timer = setTimeout(() => (document.hidden ? readLater(REFRESH_MS) : read()), ms);
    }
    read();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [subject, round]);
  return { ...(state.subject === subject && state), reload: () => setRound((last) => last + 1) };
}

export interface Task<Value> {
  isRunning?: boolean;
  value?: Value;
  problem?: string;
  /** What the last run gave is dropped at once, so that it is not taken for this one's. */
  run(work: () => Promise<Value>): Promise<void>;
}

/** For work that the user starts. */
export function useTask<Value>(): Task<Value> {
  const [state, setState] = useState<Omit<Task<Value>, "run">>({});
  async function run(work: () => Promise<Value>): Promise<void> {
    if (state.isRunning) return;
    setState({ isRunning: true });
    try {
      setState({ value: await work() });
    } catch (error) {
      setState({ problem: messageOf(error) });
    }
  }
  return { ...state, run };
}
