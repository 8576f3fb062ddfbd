/**
 * A call that a function makes carries that function's transaction id as x-request-id. The id ends in the caller's
 * depth, so the platform knows how deep the new call is.
 */
const DEPTH = /^[0-9a-f]{32}-(\d{1,4})$/;

export const transactionId = (activationId: string, depth: number): string => `${activationId}-${depth}`;

export function depthOfRequest(requestId: string | string[] | undefined): number {
  const [, callersDepth] = DEPTH.exec(String(requestId)) ?? [];
  return callersDepth === undefined ? 0 : Number(callersDepth) + 1;
}

/** What a function sees as its API key while it loads. A request with it gets the key of the call that is running. */
export const API_KEY_STAND_IN = "fireworks:key-of-the-call";

/** For whom a clone is working, as its requests to the API must say. */
export interface Caller {
  transactionId: string;
  apiKey: string | undefined;
}
