import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FastifyInstance } from "fastify";

const PAGE = join(import.meta.dirname, "../page");

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'; require-trusted-types-for 'script'",
  // Functions serve pages on this origin too. One that opens the console must not be able to look into it.
  "cross-origin-opener-policy": "noopener-allow-popups",
  // This also hides the console's addresses, with their names and filters, from such a page later in the same tab.
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-cache",
};

async function bundle(): Promise<string> {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [join(PAGE, "main.tsx")],
    bundle: true,
    write: false,
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
  });
  return outputFiles[0]?.text ?? "";
}

/** The page holds no data. It asks the API, with the key that the user gives it. */
export function addConsole(server: FastifyInstance): void {
  const serve = (path: string, type: string, make: () => Promise<string>): void => {
    let text: string | undefined;
    server.get(path, { config: { scope: "none" } }, async (_request, reply) => {
      text ??= await make();
      return reply.headers(HEADERS).type(`${type}; charset=utf-8`).send(text);
    });
  };
  serve("/", "text/html", () => readFile(join(PAGE, "index.html"), "utf8"));
  serve("/console.css", "text/css", () => readFile(join(PAGE, "console.css"), "utf8"));
  serve("/console.js", "text/javascript", bundle);
}
