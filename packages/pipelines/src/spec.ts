import type { FwError } from "@fireworks/core";
import { z } from "zod";
import { BATCHER_NAMES, type BatcherName, type Grouping } from "./batchers.ts";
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
        // The thesis that describes Sprocket writes pair_delivery_func for pair, so that ending is accepted.
        delivery_function: z
          .preprocess(
            (name) =>
              String(name)
                .toLowerCase()
                .replace(/_delivery_func$/, ""),
            z.enum(BATCHER_NAMES),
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
type StreamSpec = z.infer<typeof Pipespec>["streams"][number];
/** What a stream can lead to: a node, or the output. */
type Target = { sources: string[]; ports: Pick<Stage, "inputs"> };

export interface PipelineNode {
  name: string;
  /** Absent for a user's function. */
  stage: string | undefined;
  functionName: string;
  /** The node's `delivery_function`. */
  delivery: BatcherName;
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

/** The N of `input_N`, and NaN for any other name. */
const inputNumber = (name: string): number => Number(/^input_(0|[1-9]\d?)$/.exec(name)?.[1] ?? Number.NaN);
const typeOf = (port: string): string => port.split("_")[0] as string;

/** Refuses all that can be known to be wrong without running it. */
export function parsePipespec(fileName: string, text: string): Pipeline {
  const file = new SpecFile(fileName, text);
  const spec = file.read(Pipespec);
  const nodes = new Map<string, PipelineNode>();
  for (const [index, given] of spec.nodes.entries()) {
    if (nodes.has(given.name)) {
      throw file.mistake(["nodes", index, "name"], `There is already a node named "${given.name}".`);
    }
    nodes.set(given.name, readNode(file, given, ["nodes", index]));
  }

  const output: Target = { sources: [], ports: { inputs: ["segments"] } };
  for (const [index, stream] of spec.streams.entries()) {
    connect(stream, nodes, output, (end, message) => file.mistake(["streams", index, end], message));
  }

  const sorted = inOrderOfFlow(nodes);
  const [last] = output.sources;
  if (!last) throw file.mistake(["streams"], `No stream leads to ${OUTPUT}:chunks.`);
  const fed = new Set([last, ...sorted.flatMap(({ sources }) => sources)]);
  for (const node of sorted) checkSources(node, nodes, fed);
  const inputs = [...fed].map(inputNumber).filter((number) => number >= 0);
  if (Math.max(...inputs) >= inputs.length) {
    throw file.mistake(["streams"], "The inputs must be numbered from input_0, with no gap.");
  }
  return { nodes: sorted, inputs: inputs.length, last };
}

/** Checks both ends of a stream, and records its source in its target. */
function connect(
  stream: StreamSpec,
  nodes: Map<string, PipelineNode>,
  output: Target,
  mistake: (end: "src" | "dst", message: string) => FwError,
): void {
  const [from = "", fromPort = ""] = stream.src.split(":");
  const [to = "", toPort = ""] = stream.dst.split(":");
  const offered = nodes.get(from)?.ports.output ?? (inputNumber(from) >= 0 ? "chunks" : undefined);
  const target = to === OUTPUT ? output : nodes.get(to);
  if (!offered) throw mistake("src", `There is no node named "${from}".`);
  if (!target) throw mistake("dst", `There is no node named "${to}".`);

  // Sprocket's pipespecs say "chunks" for encoded segments too, so that name is accepted for them.
  const portOf = (port: string, isEncoded: boolean): string => (port === "chunks" && isEncoded ? "segments" : port);
  if (portOf(fromPort, offered === "segments") !== offered) {
    throw mistake("src", `${from} has no output "${fromPort}". It gives ${offered}.`);
  }
  const { inputs } = target.ports;
  const input = inputs.indexOf(portOf(toPort, to === OUTPUT));
  if (input < 0) throw mistake("dst", `${to} has no input "${toPort}". It takes ${inputs.join(" and ")}.`);
  const wanted = typeOf(inputs[input] as string);
  if (wanted !== offered) {
    throw mistake("dst", `The types differ: ${from} gives ${offered}, and ${stream.dst} takes ${wanted}.`);
  }
  if (target.sources[input]) throw mistake("dst", `${stream.dst} is already fed by ${target.sources[input]}.`);
  target.sources[input] = from;
}

/** The only batcher that a stage works with, if it does not leave the choice open. */
function neededBatcher(stage: string | undefined, ports: Stage): BatcherName | undefined {
  if (ports.inputs.length === 2) return "pair";
  if (stage === "decode" || stage === "scene_change") return "one_to_one";
  return undefined;
}

function isGroupingValid(batcher: BatcherName, group: Grouping): boolean {
  const rules = Object.keys(group).length;
  if (batcher === "split") return rules === 1;
  if (batcher === "ordered_gather") return rules <= 1;
  return rules === 0;
}

function readNode(file: SpecFile, given: NodeSpec, place: Place): PipelineNode {
  const mistake = (field: string, message: string): FwError => file.mistake([...place, field], message);
  const { name, stage, group = {} } = given;
  if ((stage === undefined) === (given.function === undefined)) {
    throw mistake("stage", `${name} needs either a stage or a function.`);
  }
  if (stage !== undefined && !Object.hasOwn(STAGES, stage)) {
    throw mistake(
      "stage",
      `There is no stage "${stage}". There are ${Object.keys(STAGES).join(", ")}; or name a function.`,
    );
  }
  const ports = STAGES[stage ?? ""] ?? usersStage(given.delivery_function === "pair");
  const needed = neededBatcher(stage, ports);
  const delivery = given.delivery_function ?? needed ?? "one_to_one";
  const fits = needed ? delivery === needed : delivery !== "pair";
  if (!fits) throw mistake("delivery_function", `${stage} does not work with ${delivery}.`);
  if (!isGroupingValid(delivery, group)) {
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
      const cycle = [node.name, ...path.slice(path.indexOf(node.name)).reverse()];
      throw node.mistake("name", `The streams form a cycle: ${cycle.join(" -> ")}.`);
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
  if (node.stage === "scene_change" && source?.stage !== "decode") {
    throw node.mistake("stage", "scene_change must come straight after a decode.");
  }
  let upstream = source;
  while (upstream && upstream.stage !== "scene_change") upstream = nodes.get(upstream.sources[0] as string);
  if (node.group.by && !upstream) throw node.mistake("group", "Grouping by scene needs a scene_change before it.");
}
