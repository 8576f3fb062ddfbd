import { enableCompileCache } from "node:module";

// Static imports would be compiled before the cache is on.
enableCompileCache();
const { runCli } = await import("./program.ts");

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? undefined : 1));
await runCli(process.argv.slice(2));
