/** The variables of a serverless.yml, such as `${self:custom.table}`. None runs a program, or asks the cloud. */
import { existsSync } from "node:fs";
import { USUAL_REGION } from "@fireworks/core";
import { mistakeAt, type Raw, readDocument } from "./document.ts";
import { Field, joined, type Resolve, remembered } from "./field.ts";
import type { Service } from "./service.ts";

const USUAL_STAGE = "dev";
const MOST_NESTING = 20;
/** Anything else in braces, such as `${AWS::Region}` or `${Table}`, is CloudFormation's. */
const IS_VARIABLE = /^\s*(?:[a-z]\w*(?:\(|:(?!:))|\$\{)/;
const SOURCE = /^(?<source>\w+)(?:\((?<argument>.*)\))?(?::(?<address>.*))?$/s;
const QUOTED = /^(["'])(.*)\1$/s;

export class ServerlessVariables {
  readonly resolve: Resolve = remembered((raw) => this.#resolve(raw));
  readonly #document: Raw;
  readonly #service: Service;
  readonly #environment: NodeJS.ProcessEnv;
  readonly #files = new Map<string, Raw>();

  constructor(document: Raw, service: Service, environment: NodeJS.ProcessEnv) {
    this.#document = document;
    this.#service = service;
    this.#environment = environment;
  }

  get stage(): string {
    return this.#service.values.get("opt:stage") ?? this.#own("provider.stage")?.text() ?? USUAL_STAGE;
  }

  get region(): string {
    return this.#service.values.get("opt:region") ?? this.#own("provider.region")?.text() ?? USUAL_REGION;
  }

  #own(address: string): Field | undefined {
    return this.#within(this.#document, address);
  }

  #within(document: Raw, address: string): Field | undefined {
    let found = Field.of(document, this.resolve);
    for (const key of address.split(".").filter(Boolean)) {
      if (found?.raw.missing) return found;
      if (Array.isArray(found?.raw.value)) found = found.items()[Number(key)];
      else found = found?.isMapping ? found.get(key) : undefined;
    }
    return found;
  }

  #resolve(raw: Raw): Raw | undefined {
    return typeof raw.value === "string" && raw.value.includes("${") ? this.#interpolate(raw.value, raw.place) : raw;
  }

  /** A variable that is the whole text may be a mapping or a list. */
  #interpolate(text: string, place: string): Raw {
    const parts = splitVariables(text, place).map((part, index) =>
      index % 2 === 0 ? { value: part, place } : this.#variable(part, place),
    );
    const [before, only, after] = parts;
    if (only && parts.length === 3 && before?.value === "" && after?.value === "") return only;
    const texts = (): string[] => parts.map((part) => Field.of(part, (same) => same)?.text() ?? "");
    return parts.find(({ missing }: Raw) => missing) ?? joined(texts(), "", place);
  }

  /** `expression` is what stands between the braces: a source, and any others to fall back on. */
  #variable(expression: string, place: string): Raw {
    let firstName: string | undefined;
    for (const written of splitChoices(expression)) {
      const choice = this.#interpolate(written.trim(), place);
      const isNested = written.trim().startsWith("${") && written.trim().endsWith("}");
      if (choice.missing || isNested) return choice;
      const name = String(choice.value);
      firstName ??= name;
      const found = this.#lookUp(name, place);
      if (found) return found;
    }
    return { value: null, place, missing: firstName ?? expression };
  }

  #lookUp(name: string, place: string): Raw | undefined {
    const text = (value: string | undefined): Raw | undefined => (value === undefined ? undefined : { value, place });
    const given = this.#service.values.get(name) ?? QUOTED.exec(name)?.[2];
    if (given !== undefined) return text(given);
    if (name === "null") return { value: null, place };
    const { source, argument = "", address = "" } = SOURCE.exec(name)?.groups ?? {};
    if (!source || source === name) return text(name);
    switch (source) {
      case "self":
        return this.#own(address.trim())?.raw ?? (address === "provider.stage" ? text(USUAL_STAGE) : undefined);
      case "opt":
        return undefined;
      case "env":
        return text(Object.hasOwn(this.#environment, address) ? this.#environment[address] : undefined);
      case "sls":
        return address === "stage" ? text(this.stage) : undefined;
      case "param":
        return this.#parameter(address)?.raw;
      case "file":
        return this.#file(argument.trim().replace(QUOTED, "$2"), address, place)?.raw;
      case "strToBool":
        return text(String(!["false", "0"].includes(argument.trim().replace(QUOTED, "$2").toLowerCase())));
      default:
        if (name === "aws:region") return text(this.region);
        // The cloud may well have a value, so what follows it to fall back on would be the wrong one.
        return { value: null, place, missing: name };
    }
  }

  #parameter(name: string): Field | undefined {
    const places = [this.stage, "default"].flatMap((stage) => [`stages.${stage}.params`, `params.${stage}`]);
    return places.map((place) => this.#own(`${place}.${name}`)).find(Boolean);
  }

  #file(name: string, address: string, place: string): Field | undefined {
    if (/\.[cm]?[jt]s$/i.test(name)) {
      // It is a program, and none is run. The variable can still be given, by its whole name.
      return Field.of({ value: null, place, missing: `file(${name})${address && `:${address}`}` }, this.resolve);
    }
    const path = this.#service.near(name);
    if (!existsSync(path)) return undefined;
    const document = this.#files.get(path) ?? readDocument(path);
    this.#files.set(path, document);
    return this.#within(document, address);
  }
}

/** Plain text and the expressions of variables, by turns. */
function splitVariables(text: string, place: string): string[] {
  const parts: string[] = [];
  let plainFrom = 0;
  let openedAt = 0;
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/\$\{|\}/g)) {
    if (mark === "}" && depth === 0) continue;
    if (depth === 0) openedAt = index;
    depth += mark === "}" ? -1 : 1;
    if (depth > MOST_NESTING) throw mistakeAt(place, `Variables nest more than ${MOST_NESTING} deep.`);
    const expression = depth === 0 ? text.slice(openedAt + 2, index) : "";
    if (!IS_VARIABLE.test(expression)) continue;
    parts.push(text.slice(plainFrom, openedAt), expression);
    plainFrom = index + 1;
  }
  if (depth > 0) throw mistakeAt(place, "A variable has no closing brace.");
  return [...parts, text.slice(plainFrom)];
}

/** Cuts at the commas that are in no quotes, braces or parentheses. */
function splitChoices(expression: string): string[] {
  const choices: string[] = [];
  let from = 0;
  let depth = 0;
  for (const { 0: mark, index } of expression.matchAll(/"[^"]*"|'[^']*'|[{}(),]/g)) {
    if (mark === "{" || mark === "(") depth++;
    if (mark === "}" || mark === ")") depth--;
    if (mark !== "," || depth > 0) continue;
    choices.push(expression.slice(from, index));
    from = index + 1;
  }
  return [...choices, expression.slice(from)];
}
