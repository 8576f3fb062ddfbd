import { basename, dirname } from "node:path";
import { parseEnv } from "node:util";
import { type CommandUnknownOpts, Option } from "@commander-js/extra-typings";
import type { ActionBody } from "@fireworks/controller";
import { DEFAULTS, FwError, LIMITS, parseExactJson, RestoreMode, Runtime, Style } from "@fireworks/core";
import { type AddCommand, currentApi, currentSettings } from "../command.ts";
import * as values from "../flag-values.ts";
import { formatBytes, shellWord } from "../format.ts";
import type { Source } from "../source/read-source.ts";
import { readTextFile } from "../source/user-files.ts";

const { repeatable, wholeNumber } = values;
const MISSING_IMPORT = /Cannot find (?:module|package)|Could not resolve|No module named|attempted relative import/;
const MOST_CLONES = 100_000;

function declareDeploy(program: CommandUnknownOpts) {
  const { memoryMb, diskMb } = LIMITS;
  return program
    .command("deploy")
    .description("snapshot a function and make it live; starts the local platform if need be")
    .argument("<path>", "a file, a folder or a zip")
    .optionsGroup("What to run:")
    .option("--name <name>", "default: the file's or folder's name", values.functionName)
    .option("--handler <name>", "the entry; default: main, handler, lambda_handler, or the default or only export")
    .addOption(new Option("--style <style>", "how the entry is called; default: detected").choices(Style.options))
    .addOption(new Option("--runtime <runtime>", "default: detected").choices(Runtime.options))
    .option("--entry <file>", "the file to load, in a folder or a zip")
    .option("--include <path>", "pack a path that is left out by default, such as .env", repeatable(String))
    .optionsGroup("Warm-up:")
    .option("--warmup <json|@file>", "a sample input; repeatable; default: {}", repeatable(values.jsonText))
    .option("--no-warmup", "make no warm-up call")
    .option("--warmup-network", "let samples use the network")
    .option("--no-jit", "force no compilation")
    .optionsGroup("Clones:")
    .option("--fresh", "give every call an untouched clone")
    .option("--spares <n>", "restored clones kept ready; default: follows demand", wholeNumber(0, LIMITS.spares))
    .addOption(
      new Option("--restore <mode>", "how a clone gets its memory; default: prefetch").choices(RestoreMode.options),
    )
    .option("--max-clones <n>", "default: as many as the host's memory allows", wholeNumber(1, MOST_CLONES))
    .option(
      "--memory <mb>",
      `default: ${DEFAULTS.memoryMb.nodejs} for Node.js, ${DEFAULTS.memoryMb.python} for Python`,
      wholeNumber(memoryMb.min, memoryMb.max),
    )
    .option("--cpus <n>", "default: 1", wholeNumber(1, LIMITS.cpus))
    .option("--disk <mb>", "a scratch drive; default: none", wholeNumber(0, diskMb.max))
    .option("--timeout <seconds>", `default: ${DEFAULTS.timeoutMs / 1000}`, values.timeoutInMs)
    .option("--retries <n>", "repeats of a failed asynchronous call; default: 0", wholeNumber(0, LIMITS.retries))
    .optionsGroup("Inputs and access (repeatable):")
    .option("--param <key value>", "a bound parameter: JSON, or else text", repeatable(values.parameter))
    .option("--env <name=value>", "a variable, seen from load on", repeatable(values.variable))
    .option("--env-file <file>", "variables in dotenv form; --env wins", repeatable(String))
    .option("--secret <name[:load]>", "a secret, seen after restore or from load", repeatable(values.secretReference))
    .option("--allow <host:port|cidr[:port]>", "reach a port of the host, or a range", repeatable(values.allowRule))
    .option("--cron <schedule>", "call it on a schedule: 5 fields, or 6 with seconds, in UTC")
    .option("--public", "the HTTP trigger needs no key");
}
type Flags = ReturnType<ReturnType<typeof declareDeploy>["opts"]>;

export const deployCommand: AddCommand = (program, output) =>
  declareDeploy(program).action(async (path, flags) => {
    const { readSource } = await import("../source/read-source.ts");
    const { own } = await import("../api-client.ts");
    const { curlLine, deployResult, formatDeploy, stagePrinter } = await import("../deploy-report.ts");
    const source = readSource(path, flags);
    const action = describeAction(source, flags);
    const name = flags.name ?? source.name;
    const api = await currentApi(output);

    if (flags.cron) (await import("@fireworks/controller")).checkCron(flags.cron);
    output.say(`Deploying ${name} (${source.runtime}, ${formatBytes(source.code.length)})`);
    for (const note of source.notes) output.say(`  ${note}`);
    using stages = stagePrinter(output);
    const put = { path: own("actions", name), query: { overwrite: true }, body: JSON.stringify(action) };
    const live = await api.change({ method: "PUT", ...put }, stages.onProgress).catch((error) => {
      throw source.isSingleFile ? withFolderRemedy(FwError.from(error), path) : error;
    });
    await (await import("../triggers.ts")).setSchedule(api, name, flags.cron);
    const result = deployResult(live, api.urlOf(name));

    for (const warning of result.warnings) output.say(`warning: ${warning}`);
    // A remote deploy often runs in CI, whose log must not get the key.
    const authorization = currentSettings().remoteUrl
      ? '"Authorization: Bearer $FW_KEY"'
      : shellWord(`Authorization: Bearer ${api.key}`);
    output.result(result, formatDeploy(result, curlLine(result, authorization, action.options?.warmup?.[0])));
  });

function withFolderRemedy(error: FwError, path: string): FwError {
  if (!MISSING_IMPORT.test(error.message)) return error;
  const command = `fw deploy ${shellWord(dirname(path))} --entry ${shellWord(basename(path))}`;
  const remedy = `A file is deployed alone. \`${command}\` brings its folder, with any package.json or requirements.txt.`;
  return new FwError(error.code, error.message, { remedy });
}

/** States every setting, so that a deploy depends on its flags and never on the version before. */
function describeAction({ runtime, code, fileName }: Source, flags: Flags): ActionBody {
  const { style, warmupNetwork, jit, fresh, spares, restore, cpus, maxClones, retries, allow } = flags;
  return {
    exec: { kind: `${runtime}:default`, code: code.toString("base64"), binary: true, main: flags.handler, fileName },
    parameters: flags.param ?? [],
    limits: { timeout: flags.timeout ?? null, memory: flags.memory ?? null },
    options: {
      ...{ style, warmupNetwork, jit, fresh, spares, restore, cpus, maxClones, retries, allow },
      warmup: flags.warmup === false ? [] : flags.warmup?.map((sample) => parseExactJson(sample)),
      diskMb: flags.disk,
      env: Object.fromEntries([...(flags.envFile ?? []).flatMap(readEnvFile), ...(flags.env ?? [])]),
      secrets: flags.secret,
      public: flags.public,
    },
  };
}

function readEnvFile(path: string): [string, string][] {
  const text = readTextFile(path, LIMITS.environmentBytes);
  const variables = Object.entries(parseEnv(text) as Record<string, string>);
  if (variables.length > 0 || !/^\s*[^#\s]/m.test(text)) return variables;
  throw new FwError("BAD_REQUEST", `${path} sets no variable.`, { remedy: "Write one NAME=VALUE on each line." });
}
