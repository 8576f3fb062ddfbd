/** The Node.js guest agent. It speaks core's agent protocol on descriptors 3 and 4. */
import { isMainThread } from "node:worker_threads";
import { serve } from "./serve.ts";
import { prepareWorker } from "./workers.ts";

if (isMainThread) serve();
else prepareWorker();
