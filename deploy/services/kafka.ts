import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Settings } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { removeTree, run } from "@fireworks/native";
import { make, SLOW_STEP_MS } from "../host/recipe.ts";
import { ensurePackages } from "../host/system-packages.ts";
import { CHECKOUT, ensureEnvironment, type Say } from "../host/toolchain.ts";
import type { Service, Setting } from "./service.ts";

const POM = "deploy/services/kafka-pom.xml";
const JVM = ["-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"];
/** The operator's own settings, which win. */
const EXTRA = "extra.properties";
const USER = "fireworks";
const KEYSTORE = "keystore.pem";

/**
 * Kafka needs Java 17 or later, and no one package gives that on every distribution, so its Java is conda-forge's.
 * Maven runs on the host's, whatever its version, since that one trusts the host's certificates.
 */
export async function ensureKafka(settings: Settings, say: Say): Promise<{ java: string; classPath: string }> {
  const javaPrefix = await ensureEnvironment(settings, say, "java");
  const jars = await make(settings, say, {
    name: "kafka",
    announcement: "Fetching Kafka from Maven Central",
    sources: [POM],
    async build(folder) {
      await ensurePackages(settings, say, { maven: "mvn" });
      await copyFile(join(CHECKOUT, POM), join(folder, "pom.xml"));
      const args = [
        "--quiet",
        "--batch-mode",
        "-Dmaven.repo.local=downloads",
        "dependency:copy-dependencies",
        "-DoutputDirectory=libs",
      ];
      await run("mvn", args, { cwd: folder, timeoutMs: SLOW_STEP_MS, failsAs: "SETUP_FAILED" });
      await removeTree(join(folder, "downloads"));
    },
  });
  return { java: join(javaPrefix, "bin/java"), classPath: join(jars, "libs/*") };
}

/**
 * Whoever can write to Kafka can run any function, so both of its ports ask for the password. The mechanism is PLAIN,
 * since a controller's port takes no SCRAM. The password then travels as it is, but only over loopback or within TLS.
 */
function security({ kafkaPassword, tls }: Setting, protocol: string): string {
  const account = `username="${USER}" password="${kafkaPassword}" user_${USER}="${kafkaPassword}"`;
  const login = `org.apache.kafka.common.security.plain.PlainLoginModule required ${account};`;
  const authentication = `security.inter.broker.protocol=${protocol}
sasl.enabled.mechanisms=PLAIN
sasl.mechanism.inter.broker.protocol=PLAIN
sasl.mechanism.controller.protocol=PLAIN
listener.name.${protocol.toLowerCase()}.plain.sasl.jaas.config=${login}
listener.name.controller.plain.sasl.jaas.config=${login}
`;
  if (!tls) return authentication;
  return `${authentication}ssl.keystore.type=PEM
ssl.keystore.location=${KEYSTORE}
ssl.truststore.type=PEM
ssl.truststore.location=../${basename(tls.certificate)}
`;
}

function properties(setting: Setting): string {
  const { host, kafkaPort, kafkaControllerPort, tls } = setting;
  const protocol = tls ? "SASL_SSL" : "SASL_PLAINTEXT";
  return `${security(setting, protocol)}process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:${kafkaControllerPort}
controller.listener.names=CONTROLLER
listeners=${protocol}://${host}:${kafkaPort},CONTROLLER://127.0.0.1:${kafkaControllerPort}
advertised.listeners=${protocol}://${host}:${kafkaPort}
listener.security.protocol.map=CONTROLLER:SASL_PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL
log.dirs=data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
auto.create.topics.enable=false
log.cleaner.dedupe.buffer.size=2097152
`;
}

export const kafka: Service = {
  title: "Kafka",
  async prepare(settings, say, folder, setting) {
    const { java, classPath } = await ensureKafka(settings, say);
    const options = [...JVM, "-cp", classPath];
    const extra = existsSync(join(folder, EXTRA)) ? decodeFile(await readFile(join(folder, EXTRA))) : "";
    await writeFile(join(folder, "server.properties"), properties(setting) + extra);
    if (setting.tls) {
      // Kafka reads a key and its certificate from one file.
      await writeFile(join(folder, KEYSTORE), [
        await readFile(setting.tls.key),
        await readFile(setting.tls.certificate),
      ]);
    }
    if (!existsSync(join(folder, "data/meta.properties"))) {
      const format = ["format", `--cluster-id=${randomBytes(16).toString("base64url")}`, "--config=server.properties"];
      await run(java, [...options, "kafka.tools.StorageTool", ...format], { cwd: folder, failsAs: "SETUP_FAILED" });
    }
    return { program: java, args: [...options, "kafka.Kafka", "server.properties"] };
  },
  isReady: (_, log) => log.includes("Kafka Server started"),
  variables: ({ host, kafkaPort, kafkaPassword, tls }) => ({
    FW_KAFKA: `${host}:${kafkaPort}`,
    FW_KAFKA_SASL: "plain",
    FW_KAFKA_USER: USER,
    FW_KAFKA_PASSWORD: kafkaPassword,
    ...(tls && { FW_KAFKA_CA: tls.certificate }),
  }),
};
