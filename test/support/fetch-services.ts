/** Installs all that the cluster suite needs, since it runs with no route to fetch anything. */
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { ensureKafka } from "../../deploy/src/services/kafka.ts";
import { ensureEnvironment } from "../../deploy/src/toolchain.ts";

const settings = parseSettings(process.env);
await setUpHost(settings, console.error);
await ensureKafka(settings, console.error);
await ensureEnvironment(settings, console.error, "couchdb");
