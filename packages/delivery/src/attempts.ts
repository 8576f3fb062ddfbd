import type { Invocation, Outcome } from "@fireworks/core";

/** Gives an attempt's outcome the logs of those before it. */
export const withEarlierLogs = ({ previous }: Invocation, outcome: Outcome): Outcome =>
  previous ? { ...outcome, logs: [...previous.logs, ...outcome.logs] } : outcome;

export function nextAttempt(invocation: Invocation, previous: Outcome): Invocation {
  const { facts, retriesLeft } = invocation;
  return {
    ...invocation,
    facts: { ...facts, attempts: facts.attempts + 1 },
    retriesLeft: retriesLeft - 1,
    previous,
    waitedMs: undefined,
    mayHaveCopies: true,
  };
}

/** The name under which one copy of an attempt claims the right to run. */
export const claimName = ({ facts }: Invocation): string => `${facts.activationId}/${facts.attempts}`;
