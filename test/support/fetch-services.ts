/** Installs all that the cluster and bursts suites need, since they run with no route to fetch anything. */
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { ensureLayer } from "../../deploy/src/layers.ts";
import { ensureKafka } from "../../deploy/src/services/kafka.ts";
import { ensureEnvironment } from "../../deploy/src/toolchain.ts";

const settings = parseSettings(process.env);
await setUpHost(settings, console.error);
await ensureKafka(settings, console.error);
await ensureEnvironment(settings, console.error, "couchdb");
await ensureEnvironment(settings, console.error, "minio");
await ensureLayer(settings, console.error, "ffmpeg");
