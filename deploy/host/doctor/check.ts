/** `warn`: Fireworks runs, with something missing. `fail`: something that users need will not work. */
export type Finding = { status: "ok"; detail: string } | { status: "warn" | "fail"; detail: string; remedy: string };

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warn = (detail: string, remedy: string): Finding => ({ status: "warn", detail, remedy });
export const fail = (detail: string, remedy: string): Finding => ({ status: "fail", detail, remedy });
