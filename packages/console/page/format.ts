export function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

export const count = (number: number): string => number.toLocaleString("en");

export const megabytes = (bytes: number): string => `${count(Math.round(bytes / 2 ** 20))} MB`;

export const clockTime = (epochMs: number): string => new Date(epochMs).toLocaleTimeString([], { hourCycle: "h23" });

/** In the browser's own time zone. Sweden's way of writing a date is ISO 8601's. */
export const dateAndTime = (epochMs: number): string => new Date(epochMs).toLocaleString("sv");

/** A terminal's colours, its links and titles, and any other control character but a tab or a line feed. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes.
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]/g;

export const plainText = (text: string): string => text.replace(TERMINAL_CODES, "");
