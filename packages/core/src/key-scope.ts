import { z } from "zod";

/** What a key from `fw key create` may do. One that may deploy may also read and invoke. */
export const KeyScope = z.enum(["invoke", "read", "deploy"]);
export type KeyScope = z.infer<typeof KeyScope>;
