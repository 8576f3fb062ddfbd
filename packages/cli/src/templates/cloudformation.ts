/** CloudFormation's parameters, conditions and intrinsic functions, as far as they need no cloud. */
import { functionArn } from "@fireworks/core";
import { mistakeAt, type Raw } from "./document.ts";
import { Field, joined, type Resolve, remembered } from "./field.ts";

/** For these types, `Ref` gives the name that this property sets, if the template sets it. */
const NAMING_PROPERTIES: Record<string, string> = {
  "AWS::DynamoDB::Table": "TableName",
  "AWS::Serverless::SimpleTable": "TableName",
  "AWS::S3::Bucket": "BucketName",
};
const DYNAMIC_REFERENCE = /\{\{resolve:([^}]+)\}\}/;

export interface Stack {
  /** The mapping that has `Parameters`, `Mappings`, `Conditions` and `Resources`. */
  template(): Raw | undefined;
  name(): string;
  region(): string;
  /** From --value. */
  values: Map<string, string>;
  /** The name that a function with this logical id gets here. */
  functionName(logicalId: string): string | undefined;
  /** Runs first, for a file that has variables of its own. */
  before?: Resolve;
}

export class CloudFormation {
  readonly resolve: Resolve = remembered((raw) => this.#resolve(raw));
  readonly #stack: Stack;
  readonly #aliases = new WeakMap<Raw, Raw>();

  constructor(stack: Stack) {
    this.#stack = stack;
  }

  /** For a resource, or anything else with a `Condition`. */
  isWanted(resource: Field): boolean {
    const condition = resource.get("Condition");
    return condition === undefined || this.#condition(condition);
  }

  #section(...path: string[]): Field | undefined {
    return Field.of(this.#stack.template(), this.resolve)?.get(...path);
  }

  #resolve(given: Raw): Raw | undefined {
    const raw = this.#stack.before ? this.#stack.before(given) : given;
    if (typeof raw?.value === "string") return this.#withDynamicReferences(raw);
    if (!(raw?.value instanceof Map) || raw.value.size !== 1) return raw;
    const [[name, operand]] = [...raw.value] as [[string, Raw]];
    if (name !== "Ref" && !name.startsWith("Fn::")) return raw;
    const result = this.#apply(name, operand, raw.place);
    return typeof result?.value === "string" ? this.#withDynamicReferences(result) : result;
  }

  #apply(name: string, operand: Raw, place: string): Raw | undefined {
    const whole = Field.of(operand, this.resolve);
    if (!whole) throw mistakeAt(place, `${name} has no value.`);
    // Only the argument that is asked for is worked out, since the other branch of an Fn::If may be of the cloud.
    const rawAt = (index: number): Raw | undefined =>
      Array.isArray(whole.raw.value) ? whole.raw.value[index] : undefined;
    const at = (index: number): Field => {
      const argument = Field.of(rawAt(index), this.resolve);
      if (!argument) throw mistakeAt(place, `${name} lacks its argument number ${index + 1}.`);
      return argument;
    };
    const text = (value: unknown): Raw => ({ value: String(value), place });
    const texts = (list: Field): string[] => list.items().map((item) => item.text());

    switch (name) {
      case "Ref":
        return this.#reference(whole.text(), place);
      case "Fn::GetAtt":
        return this.#reference(texts(whole).join("."), place);
      case "Fn::Sub":
        return whole.isText ? this.#substitute(whole, undefined) : this.#substitute(at(0), at(1));
      case "Fn::Join":
        return joined(texts(at(1)), at(0).text(), place);
      case "Fn::Split":
        return { value: at(1).text().split(at(0).text()).map(text), place };
      case "Fn::Select": {
        const chosen = at(1).items()[at(0).integer()];
        if (!chosen) throw mistakeAt(place, `Fn::Select has no item number ${at(0).text()}.`);
        return chosen.raw;
      }
      case "Fn::FindInMap": {
        const path = [0, 1, 2].map((index) => at(index).text());
        const found = this.#section("Mappings", ...path) ?? (rawAt(3) && at(3).get("DefaultValue"));
        if (!found) throw mistakeAt(place, `Mappings has no ${path.join(".")}.`);
        return found.raw;
      }
      case "Fn::If":
        return Field.of(rawAt(this.#condition(at(0)) ? 1 : 2), this.resolve)?.raw;
      case "Fn::Equals":
        return text(at(0).text() === at(1).text());
      case "Fn::Not":
        return text(!this.#isTrue(at(0)));
      case "Fn::And":
        return text(whole.items().every((item) => this.#isTrue(item)));
      case "Fn::Or":
        return text(whole.items().some((item) => this.#isTrue(item)));
      case "Fn::Base64":
        return text(Buffer.from(whole.text()).toString("base64"));
      case "Fn::ToJsonString":
        return text(JSON.stringify(whole.toJson()));
      case "Fn::Length":
        return text(whole.items().length);
      case "Fn::ImportValue":
        return this.#supplied(whole.text(), place);
      default:
        throw mistakeAt(place, `${name} is not worked out here. Write its value in its place.`);
    }
  }

  #condition(name: Field): boolean {
    const definition = this.#section("Conditions", name.text());
    if (!definition) throw name.mistake(`There is no condition ${name.text()}.`);
    if (!definition.isMapping) return definition.flag();
    // Put in another form, one that only names another is watched for circles as any value is.
    this.#aliases.set(definition.raw, this.#aliases.get(definition.raw) ?? conjunctionOf(definition.raw));
    return this.resolve(this.#aliases.get(definition.raw) as Raw)?.value === "true";
  }

  #isTrue(test: Field): boolean {
    return test.isMapping ? this.#condition(test.require("Condition")) : test.flag();
  }

  #supplied(name: string, place: string): Raw {
    const value = this.#stack.values.get(name);
    return value === undefined ? { value: null, place, missing: name } : { value, place };
  }

  /** `name` is a parameter's, a resource's, or a resource's with an attribute after a dot. */
  #reference(name: string, place: string): Raw | undefined {
    if (name === "AWS::NoValue") return undefined;
    const parameter = this.#section("Parameters", name);
    if (parameter) return this.#parameter(name, parameter, place);
    const known = this.#stack.values.get(name) ?? this.#knownWithoutCloud(name);
    return known === undefined ? this.#supplied(name, place) : { value: known, place };
  }

  #parameter(name: string, declaration: Field, place: string): Raw {
    const type = declaration.get("Type")?.text() ?? "String";
    // The default of such a parameter is only the name under which the cloud keeps its value.
    const usual = type.startsWith("AWS::SSM::Parameter::Value") ? undefined : declaration.get("Default")?.text();
    const value = this.#stack.values.get(name) ?? usual;
    if (value === undefined) return this.#supplied(name, place);
    const allowed = declaration
      .get("AllowedValues")
      ?.items()
      .map((item) => item.text());
    const values = type.includes("List") ? value.split(",").map((item) => item.trim()) : [value];
    if (allowed && values.some((item) => !allowed.includes(item))) {
      throw declaration.mistake(`The parameter ${name} must be one of ${allowed.join(", ")}.`);
    }
    return { value: type.includes("List") ? values.map((item) => ({ value: item, place })) : value, place };
  }

  #knownWithoutCloud(name: string): string | undefined {
    const stack = this.#stack;
    if (name === "AWS::Region") return stack.region();
    if (name === "AWS::StackName") return stack.name();
    if (name === "AWS::Partition") return "aws";
    if (name === "AWS::URLSuffix") return "amazonaws.com";
    const [id = "", attribute] = name.split(".");
    const own = stack.functionName(id);
    if (own !== undefined && attribute === "Arn") return functionArn(stack.region(), own);
    if (attribute !== undefined) return undefined;
    const resource = this.#section("Resources", id);
    const property = NAMING_PROPERTIES[resource?.get("Type")?.text() ?? ""];
    return own ?? (typeof property === "string" ? resource?.get("Properties", property)?.text() : undefined);
  }

  #substitute(pattern: Field, own: Field | undefined): Raw {
    const { place } = pattern.raw;
    const parts = pattern
      .text()
      .split(/\$\{([^{}]*)\}/)
      .map((part, index) => {
        if (index % 2 === 0) return part;
        if (part.startsWith("!")) return `\${${part.slice(1)}}`;
        const value = own?.get(part) ?? Field.of(this.#reference(part.trim(), place), this.resolve);
        return value?.text() ?? "";
      });
    return joined(parts, "", place);
  }

  /** `{{resolve:ssm:NAME}}` and its like. */
  #withDynamicReferences(raw: Raw): Raw {
    const parts = String(raw.value).split(DYNAMIC_REFERENCE);
    if (parts.length === 1) return raw;
    const values = parts.map((part, index) =>
      index % 2 === 0 ? { value: part, place: raw.place } : this.#supplied(part, raw.place),
    );
    return (
      values.find(({ missing }: Raw) => missing) ??
      joined(
        values.map(({ value }) => String(value)),
        "",
        raw.place,
      )
    );
  }
}

function conjunctionOf(test: Raw): Raw {
  const { place } = test;
  return { value: new Map([["Fn::And", { value: [test], place }]]), place };
}
