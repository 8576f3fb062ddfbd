import type { FwError } from "@fireworks/core";
import { z } from "zod";
import { DELIVERY_NAMES, type Grouping } from "./batchers.ts";
import { type Place, SpecFile } from "./spec-file.ts";
import { STAGES, type Stage, usersStage } from "./stages.ts";

export const BUILT_IN_FUNCTION = "sprocket-ffmpeg";
export const OUTPUT = "output_0";
const MAX_NODES = 100;

const Endpoint = z.string().regex(/^[\w-]+:\w+$/, "must be NODE:PORT");

const Pipespec = z.strictObject({
  nodes: z
    .array(
      z.strictObject({
        name: z
          .string()
          .regex(
            /^(?!(?:input|output)_\d+$)[\w-]{1,64}$/,
            "must be letters, digits, _ and -, and not input_N or output_N",
          ),
        stage: z.string().toLowerCase().optional(),
        function: z.string().min(1).optional(),
        // The thesis writes pair_delivery_func.
        delivery_function: z
          .preprocess(
            (name) =>
              String(name)
                .toLowerCase()
                .replace(/_delivery_func$/, ""),
            z.enum(DELIVERY_NAMES),
          )
          .optional(),
        group: z.strictObject({ by: z.literal("scene").optional(), frames: z.int().min(1).optional() }).optional(),
        config: z.unknown().optional(),
      }),
    )
    .min(1)
    .max(MAX_NODES),
  streams: z.array(z.strictObject({ src: Endpoint, dst: Endpoint })).max(3 * MAX_NODES),
});
type NodeSpec = z.infer<typeof Pipespec>["nodes"][number];

export interface PipelineNode {
  name: string;
  /** Absent for a user's function. */
  stage: string | undefined;
  functionName: string;
  delivery: (typeof DELIVERY_NAMES)[number];
  group: Grouping;
  config: Record<string, unknown>;
  ports: Stage;
  /** The node or the `input_N` that feeds each input. */
  sources: string[];
  /** An error at this node's place in the file. */
  mistake(field: string, message: string): FwError;
}

export interface Pipeline {
  /** Each comes after those that feed it. */
  nodes: PipelineNode[];
  inputs: number;
  /** The node that feeds the output. */
  last: string;
}

const inputNumber = (name: string): number => Number(/^input_(0|[1-9]\d?)$/.exec(name)?.[1] ?? Number.NaN);
const typeOf = (port: string): string => port.split("_")[0] as string;

/** Refuses all that can be known to be wrong without running it. */
export function parsePipespec(fileName: string, text: string): Pipeline {
  const file = new SpecFile(fileName, text);
  const spec = file.read(Pipespec);
  const nodes = new Map<string, PipelineNode>();
  for (const [index, given] of spec.nodes.entries()) {
    if (nodes.has(given.name))
      throw file.mistake(["nodes", index, "name"], `There is already a node named "${given.name}".`);
    nodes.set(given.name, readNode(file, given, ["nodes", index]));
  }

  const output = { sources: [] as string[], ports: { inputs: ["segments"] } };
  for (const [index, stream] of spec.streams.entries()) {
    const refuse = (end: "src" | "dst", message: string): FwError => file.mistake(["streams", index, end], message);
    const [[from = "", given = ""], [to = "", taken = ""]] = [stream.src.split(":"), stream.dst.split(":")];
    const offered = nodes.get(from)?.ports.output ?? (inputNumber(from) >= 0 ? "chunks" : undefined);
    const target = to === OUTPUT ? output : nodes.get(to);
    if (!offered) throw refuse("src", `There is no node named "${from}".`);
    if (!target) throw refuse("dst", `There is no node named "${to}".`);
    // The thesis calls what encode gives chunks too.
    const portOf = (port: string, isEncoded: boolean): string => (port === "chunks" && isEncoded ? "segments" : port);
    const input = target.ports.inputs.indexOf(portOf(taken, to === OUTPUT));
    if (portOf(given, offered === "segments") !== offered)
      throw refuse("src", `${from} has no output "${given}". It gives ${offered}.`);
    if (input < 0) throw refuse("dst", `${to} has no input "${taken}". It takes ${target.ports.inputs.join(" and ")}.`);
    const wanted = typeOf(target.ports.inputs[input] as string);
    if (wanted !== offered)
      throw refuse("dst", `The types differ: ${from} gives ${offered}, and ${stream.dst} takes ${wanted}.`);
    if (target.sources[input]) throw refuse("dst", `${stream.dst} is already fed by ${target.sources[input]}.`);
    target.sources[input] = from;
  }

  const sorted = inOrderOfFlow(nodes);
  const [last] = output.sources;
  if (!last) throw file.mistake(["streams"], `No stream leads to ${OUTPUT}:chunks.`);
  const fed = new Set([last, ...sorted.flatMap(({ sources }) => sources)]);
  for (const node of sorted) checkSources(node, nodes, fed);
  const inputs = [...fed].map(inputNumber).filter((number) => number >= 0);
  if (Math.max(...inputs) >= inputs.length)
    throw file.mistake(["streams"], "The inputs must be numbered from input_0, with no gap.");
  return { nodes: sorted, inputs: inputs.length, last };
}

function readNode(file: SpecFile, given: NodeSpec, place: Place): PipelineNode {
  const mistake = (field: string, message: string): FwError => file.mistake([...place, field], message);
  const { name, stage, group = {} } = given;
  if ((stage === undefined) === (given.function === undefined))
    throw mistake("stage", `${name} needs either a stage or a function.`);
  if (stage !== undefined && !Object.hasOwn(STAGES, stage)) {
    throw mistake(
      "stage",
      `There is no stage "${stage}". There are ${Object.keys(STAGES).join(", ")}; or name a function.`,
    );
  }
  const ports = STAGES[stage ?? ""] ?? usersStage(given.delivery_function === "pair");
  const needed =
    ports.inputs.length === 2 ? "pair" : stage === "decode" || stage === "scene_change" ? "one_to_one" : undefined;
  const delivery = given.delivery_function ?? needed ?? "one_to_one";
  if (needed ? delivery !== needed : delivery === "pair")
    throw mistake("delivery_function", `${stage} does not work with ${delivery}.`);
  const cutsAt = Object.keys(group).length;
  if (cutsAt > 1 || (delivery === "split" ? cutsAt === 0 : delivery !== "ordered_gather" && cutsAt > 0)) {
    throw mistake("group", 'split needs a group, and ordered_gather may have one: {"by": "scene"} or {"frames": N}.');
  }
  const config = file.read(ports.config, [...place, "config"]);
  return {
    name,
    stage,
    functionName: given.function ?? BUILT_IN_FUNCTION,
    delivery,
    group,
    config,
    ports,
    sources: [],
    mistake,
  };
}

function inOrderOfFlow(nodes: Map<string, PipelineNode>): PipelineNode[] {
  const sorted = new Set<PipelineNode>();
  function visit(node: PipelineNode | undefined, path: string[]): void {
    if (!node || sorted.has(node)) return;
    if (path.includes(node.name)) {
      throw node.mistake(
        "name",
        `The streams form a cycle: ${[node.name, ...path.slice(path.indexOf(node.name)).reverse()].join(" -> ")}.`,
      );
    }
    for (const source of node.sources) visit(nodes.get(source), [...path, node.name]);
    sorted.add(node);
  }
  for (const node of nodes.values()) visit(node, []);
  return [...sorted];
}

function checkSources(node: PipelineNode, nodes: Map<string, PipelineNode>, fed: Set<string>): void {
  const unfed = node.ports.inputs.find((_, input) => !node.sources[input]);
  if (unfed) throw node.mistake("name", `No stream leads to ${node.name}:${unfed}.`);
  if (!fed.has(node.name)) throw node.mistake("name", `No stream takes what ${node.name} gives.`);
  const source = nodes.get(node.sources[0] as string);
  // Only decode keeps the frames before each chunk, without which a cut between two chunks would be missed.
  if (node.stage === "scene_change" && source?.stage !== "decode")
    throw node.mistake("stage", "scene_change must come straight after a decode.");
  let upstream = source;
  while (upstream && upstream.stage !== "scene_change") upstream = nodes.get(upstream.sources[0] as string);
  if (node.group.by && !upstream) throw node.mistake("group", "Grouping by scene needs a scene_change before it.");
}
