import { FwError } from "./errors.ts";

/** Settles as `work` does, or rejects after `ms`. A string names what was awaited; a function builds the error. */
export async function withDeadline<T>(work: Promise<T>, ms: number, overrun: string | (() => Error)): Promise<T> {
  const expiry = Promise.withResolvers<never>();
  const timer = setTimeout(() => {
    expiry.reject(
      typeof overrun === "string" ? new FwError("DEADLINE_PASSED", `Waited ${ms / 1000} s for ${overrun}.`) : overrun(),
    );
  }, ms);
  try {
    return await Promise.race([work, expiry.promise]);
  } finally {
    clearTimeout(timer);
  }
}
