import { type Command, Option } from "@commander-js/extra-typings";
import { DEFAULTS, EventVersion, Layer, LIMITS, RestoreMode, Runtime, Style } from "@fireworks/core";
import * as values from "../flag-values.ts";

const { repeatable, wholeNumber } = values;
const MOST_CLONES = 100_000;

/** The flags that describe a function, for every command and file that does. */
export function withFunctionFlags(command: Command<[string | undefined]>) {
  const { memoryMb, diskMb } = LIMITS;
  return command
    .optionsGroup("What to run:")
    .option("--name <name>", "default: the file's or folder's name", values.functionName)
    .option("--handler <name>", "the entry; default: main, handler, lambda_handler, or the default or only export")
    .addOption(new Option("--style <style>", "how the entry is called; default: detected").choices(Style.options))
    .addOption(new Option("--runtime <runtime>", "default: detected").choices(Runtime.options))
    .option("--entry <file>", "the file to load, in a folder or a zip")
    .option("--include <path>", "pack a path that is left out by default, such as .env", repeatable(String))
    .addOption(new Option("--layer <name>", "put its programs on the PATH").choices(Layer.options))
    .optionsGroup("The build:")
    .option("--build <command>", "a shell command; default: the build script, or Django's collectstatic")
    .option("--no-build", "run no build step")
    .option("--apt <package>", "a package of Debian 13; repeatable", repeatable(values.systemPackage))
    .option("--build-secret <name>", "a secret that only the build sees; repeatable", repeatable(values.variableName))
    .option("--reinstall", "resolve and install all packages anew, though no manifest has changed")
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
      "--concurrency <n>",
      "calls in one clone at once; default: many for a web app, and 1 for a function",
      wholeNumber(1, LIMITS.concurrency),
    )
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
    .option("--domain <host>", "serve it at every path of this host name", repeatable(String))
    .option("--cron <schedule>", "call it on a schedule: 5 fields, or 6 with seconds, in UTC")
    .option("--public", "its URLs need no key")
    .option("--record-bodies", "keep HTTP responses and queries in the records")
    .optionsGroup("From AWS Lambda:")
    .addOption(
      new Option("--event <version>", "API Gateway's payload; default: a function URL's").choices(EventVersion.options),
    )
    .option("--route <route>", "such as 'GET /orders/{id}'; repeatable", repeatable(values.route))
    .option("--invoke-api", "its AWS SDK invokes this namespace's functions")
    .option(
      "--value <name=value>",
      "a template's parameter, or a value of the cloud's; repeatable",
      repeatable(values.namedValue),
    );
}
export type FunctionFlags = ReturnType<ReturnType<typeof withFunctionFlags>["opts"]>;
