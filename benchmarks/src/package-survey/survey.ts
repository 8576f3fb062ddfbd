/** Counts how many common packages keep a full snapshot, since falling back to `post-import` must be the exception. */
import { ok, strictEqual } from "node:assert";
import { GUEST_NETWORK } from "@fireworks/core";
import { startPostgres, startRedis } from "@fireworks/deploy";
import { Installation } from "../installation.ts";
import { atLeast, atMost, type Row } from "../report/section.ts";
import { AWS_VARIABLES, flagsToReach, serveText } from "../stand-ins.ts";
import type { BenchOptions, Suite } from "../suites/suite.ts";
import { PROGRAMS, type Program } from "./programs.ts";

const FEWEST_FULL_SNAPSHOTS = 45;
const HOST = GUEST_NETWORK.hostName;

interface Answer {
  greeting: string;
  id?: unknown;
}

interface Outcome {
  stage: string;
  /** Why it has no full snapshot. */
  why: string;
}

const asFailure = (error: Error): Outcome => ({ stage: "failed", why: error.message });

export const packageSurvey: Suite = async (stack, options) => {
  const flags = await startServers(stack, options);
  const platform = stack.use(await Installation.start());
  const rows: Row[] = [];
  for (const [index, program] of PROGRAMS.entries()) {
    const outcome = await tryProgram(platform, `program-${index}`, program, flags).catch(asFailure);
    options.say(`  ${program.package}: ${outcome.stage} ${outcome.why}`);
    rows.push({ registry: program.registry, package: program.package, ...outcome });
  }
  const count = (wanted: string): number => rows.filter(({ stage }) => stage === wanted).length;
  const fullSnapshots = count("post-jit") + count("post-load");
  return [
    {
      id: "packages",
      title: "The snapshot's stage, for a function that uses one common package",
      method:
        "Each is deployed with the default warm-up, and called in two fresh clones. Clients talk to a real PostgreSQL or Redis, or to an HTTP server that stands in for a service and for S3.",
      rows,
      targets: [
        atLeast(`full snapshots, of ${rows.length}`, fullSnapshots, FEWEST_FULL_SNAPSHOTS),
        atMost("failed, or answered wrongly", count("failed"), 0),
      ],
    },
  ];
};

/** Returns the flags with which a function finds them. */
async function startServers(stack: AsyncDisposableStack, { settings, say }: BenchOptions): Promise<string[]> {
  const postgres = stack.use(await startPostgres(settings, say));
  const redis = stack.use(await startRedis(settings, say));
  const servicePort = await serveText(stack, "Hello");
  const variables = {
    ...AWS_VARIABLES,
    DATABASE_URL: `postgresql://postgres@${HOST}:${postgres.port}/postgres`,
    REDIS_URL: `redis://${HOST}:${redis.port}`,
    SERVICE_URL: `http://${HOST}:${servicePort}`,
  };
  return flagsToReach(variables, [postgres.port, redis.port, servicePort]);
}

async function tryProgram(platform: Installation, name: string, program: Program, flags: string[]): Promise<Outcome> {
  const files = Object.entries({ ...program.files(), ".env": "WORD=Hello\n" });
  await platform.write(Object.fromEntries(files.map(([path, content]) => [`${name}/${path}`, content])));
  const { snapshot } = await platform.deploy(name, "--fresh", "--spares", "0", "--include", ".env", ...flags);
  const first = await platform.call<Answer>(name, { name: "Ada" });
  const second = await platform.call<Answer>(name, { name: "Ada" });
  for (const { greeting } of [first, second]) strictEqual(greeting, "Hello, Ada");
  ok(first.id === undefined || first.id !== second.id, "Two clones gave the same id.");
  await platform.api("DELETE", `namespaces/_/actions/${name}`);
  const why = snapshot.stage === "post-import" ? (snapshot.reason ?? "") : "";
  return { stage: snapshot.stage, why };
}
