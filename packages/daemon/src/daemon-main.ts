/** The background process that `fw up` starts. It tells its parent that it is ready, or why it failed. */
import { enableCompileCache } from "node:module";
import { FwError, parseSettings } from "@fireworks/core";

/** The parent may have gone by now, which is no fault. */
const tellParent = (message: unknown) =>
  new Promise((sent) => (process.send ? process.send(message, sent) : sent(null)));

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
