/** The background process that `fw up` starts. It tells its parent that it is ready, or why it failed. */
import { enableCompileCache } from "node:module";
import { FwError, parseSettings } from "@fireworks/core";

/** Resolves even if the message cannot be sent: the parent may have gone, which is no fault. */
function tellParent(message: unknown): Promise<void> {
  return new Promise((resolve) => {
    if (process.send) process.send(message, () => resolve());
    else resolve();
  });
}

enableCompileCache();
try {
  const { serve } = await import("./serve.ts");
  await serve(parseSettings(process.env), "all", () => tellParent("ready"));
  process.exit(0);
} catch (thrown) {
  const error = FwError.from(thrown);
  if (error.code !== "CONFLICT") console.error(thrown);
  await tellParent(error.toFailure());
  process.exit(1);
}
