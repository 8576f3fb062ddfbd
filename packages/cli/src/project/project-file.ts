import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { Command, CommanderError } from "@commander-js/extra-typings";
import { FwError, HIGHEST_LIMITS, parseExactJson } from "@fireworks/core";
import { z } from "zod";
import { joinParameterPairs } from "../flag-values.ts";
import { readTextFile } from "../source/user-files.ts";
import { type FunctionFlags, withFunctionFlags } from "./function-flags.ts";
import type { Project } from "./project.ts";

export const PROJECT_FILE = "fireworks.json";
const USUAL_TEMPLATES = ["template.yaml", "template.yml", "serverless.yml", "serverless.yaml"];
/** Any other flag that comes with a template holds for all its functions. */
const OF_ONE_FUNCTION = ["handler", "style", "runtime", "entry", "event", "route", "domain", "cron", "public"];

const ProjectFile = z.strictObject({
  functions: z.record(z.string(), z.looseObject({ path: z.string() })),
  sequences: z
    .record(
      z.string(),
      z.union([
        z.array(z.string()).transform((steps) => ({ steps, cron: undefined })),
        z.strictObject({ steps: z.array(z.string()), cron: z.string().optional() }),
      ]),
    )
    .default({}),
});

/** The project file or template that a command's argument means, if it means one. */
export function projectFileFor(path: string | undefined): string | undefined {
  if (path !== undefined) return basename(path).toLowerCase() === PROJECT_FILE || isTemplate(path) ? path : undefined;
  const found = [PROJECT_FILE, ...USUAL_TEMPLATES].find((name) => existsSync(name));
  if (found) return found;
  throw new FwError("BAD_REQUEST", `There is no ${PROJECT_FILE} here.`, {
    remedy: "Name a file, a folder, a zip or a template, or start a project with `fw init`.",
  });
}

const isTemplate = (path: string): boolean => /\.(?:ya?ml|template)$|(?:template|serverless)\.json$/i.test(path);

/** Returns a function that reads the file as it is then. `own` names the flags that are the command's, and no function's. */
export async function projectReader(
  file: string,
  command: FlaggedCommand,
  flags: FunctionFlags,
  own: string[] = [],
): Promise<() => Project> {
  if (!isTemplate(file)) {
    refuseFlags(command, (name) => !own.includes(name), PROJECT_FILE);
    return () => readProject(file);
  }
  refuseFlags(command, (name) => OF_ONE_FUNCTION.includes(name), "the template");
  const { readTemplate } = await import("../templates/template.ts");
  return () => readTemplate(file, flags);
}

export function readProject(file: string): Project {
  const text = readTextFile(file, HIGHEST_LIMITS.payloadBytes);
  const parsed = ProjectFile.safeParse(parseExactJson(text, file, HIGHEST_LIMITS.jsonDepth));
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
    throw mistake(file, path.join("."), message);
  }
  const near = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const functions = Object.entries(parsed.data.functions).map(([name, { path, ...fields }]) => {
    try {
      const words = Object.entries(fields).flatMap((field) => wordsFor(field, near));
      return { path: near(path), flags: parseFlags([`--name=${name}`, ...words]) };
    } catch (error) {
      if (!(error instanceof CommanderError)) throw error;
      throw mistake(file, `functions.${name}`, error.message.replace(/^error: /, ""));
    }
  });
  return {
    functions,
    sequences: Object.entries(parsed.data.sequences).map(([name, sequence]) => ({ name, ...sequence })),
  };
}

const mistake = (file: string, place: string, fault: string): FwError =>
  new FwError("BAD_REQUEST", `${file}: ${place || "the whole"}: ${fault}`, {
    remedy: "docs/projects.md describes this file.",
  });

/**
 * Turns a function's field into the words of the flag with its name, so that the file and the command line share one
 * parser. `near` resolves a path against the file's folder.
 */
function wordsFor([field, value]: [string, unknown], near: (path: string) => string): string[] {
  const flag = field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const text = (item: unknown): string => (typeof item === "string" ? item : JSON.stringify(item));
  const isOnByDefault = ["jit", "warmup", "build"].includes(flag);
  if (typeof value === "boolean") {
    if (value === isOnByDefault) return [];
    return [value ? `--${flag}` : `--no-${flag}`];
  }
  const isTable = typeof value === "object" && value !== null && !Array.isArray(value);
  if (flag === "param" && isTable) {
    return Object.entries(value).flatMap(([key, item]) => ["--param", key, JSON.stringify(item)]);
  }
  if (flag === "env" && isTable) return Object.entries(value).map(([key, item]) => `--env=${key}=${text(item)}`);
  return (Array.isArray(value) ? value : [value]).map((item) => {
    if (flag === "env-file") return `--env-file=${near(text(item))}`;
    if (flag !== "warmup") return `--${flag}=${text(item)}`;
    if (typeof item === "string" && item.startsWith("@")) return `--warmup=@${near(item.slice(1))}`;
    return `--warmup=${JSON.stringify(item)}`;
  });
}

function parseFlags(words: string[]): FunctionFlags {
  const command = new Command()
    .argument("[path]")
    .exitOverride()
    .helpOption(false)
    .configureOutput({ outputError: () => {} });
  return withFunctionFlags(command).parse(joinParameterPairs(words), { from: "user" }).opts();
}

interface FlaggedCommand {
  options: readonly { attributeName(): string; long?: string }[];
  getOptionValueSource(name: string): string | undefined;
}

function refuseFlags(command: FlaggedCommand, isRefused: (name: string) => boolean, whereElse: string): void {
  const given = command.options.find(
    (option) => command.getOptionValueSource(option.attributeName()) === "cli" && isRefused(option.attributeName()),
  );
  if (given) {
    throw new FwError("BAD_REQUEST", `${given.long} does not apply to a project.`, {
      remedy: `Put it in ${whereElse}, or name one function's path.`,
    });
  }
}
