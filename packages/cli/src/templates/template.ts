/** Reads a SAM template or a serverless.yml as a project. */
import { readEnvFile } from "../project/env-file.ts";
import type { FunctionFlags } from "../project/function-flags.ts";
import type { Project } from "../project/project.ts";
import { mistakeAt, readDocument } from "./document.ts";
import { readSam } from "./sam.ts";
import { readServerless } from "./serverless.ts";
import { Service } from "./service.ts";

export function readTemplate(file: string, { value = [], ...flags }: FunctionFlags): Project {
  const document = readDocument(file);
  const variables = [...(flags.envFile ?? []).flatMap(readEnvFile), ...(flags.env ?? [])].map(([name]) => name);
  const secrets = (flags.secret ?? []).map(({ name }) => name);
  const service = new Service(file, new Map(value), flags, [...variables, ...secrets]);

  const sections = document.value instanceof Map ? document.value : new Map();
  if (sections.has("service")) readServerless(document, service);
  else if (sections.has("Resources")) readSam(document, service);
  else throw mistakeAt(document.place, "It has neither a SAM template's `Resources` nor a serverless.yml's `service`.");

  const { functions, notes } = service;
  if (functions.length === 0) {
    throw mistakeAt(document.place, ["It has no Node.js or Python function.", ...notes].join(" "));
  }
  return { functions, sequences: [], notes };
}
