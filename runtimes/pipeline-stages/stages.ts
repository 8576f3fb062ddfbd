import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LEAD_FRAMES } from "./probe.ts";
import { run, upload } from "./programs.ts";

interface Part {
  url: string;
  skip: number;
  count: number;
}

export interface Task {
  stage: string;
  config: { filter?: string; mode?: string; threshold?: number; lossless?: boolean; crf?: number; preset?: string };
  first: number;
  seek?: number;
  video: { rate: [number, number] };
  inputs: Record<string, Part[]>;
  output: string;
}

/** Frames travel between stages without loss. */
const AS_FRAMES = ["-c:v", "ffv1", "-f", "matroska"];

const countOf = (parts: Part[] = []): number => parts.reduce((sum, { count }) => sum + count, 0);

/** Arguments that read each input's parts, and a filter graph that offers them, joined, under the input's name. */
function reading({ inputs, video, first }: Task): { args: string[]; graph: string } {
  const args: string[] = [];
  const chains: string[] = [];
  let file = 0;
  for (const [name, parts] of Object.entries(inputs)) {
    const labels: string[] = [];
    for (const { url, skip, count } of parts) {
      args.push("-r", video.rate.join("/"), "-i", url);
      chains.push(`[${file}:v]trim=start_frame=${skip}:end_frame=${skip + count}[part${file}]`);
      labels.push(`[part${file}]`);
      file++;
    }
    // Frames get the times that they have in the source, which filters such as fade go by.
    chains.push(
      `${labels.join("")}concat=n=${parts.length},settb=${video.rate[1]}/${video.rate[0]},setpts=N+${first}[${name}]`,
    );
  }
  return { args, graph: chains.join(";") };
}

/** Runs ffmpeg and stores what it writes, which must be so many frames. */
async function produce({ output }: Task, frames: number, args: string[]): Promise<void> {
  using folder = mkdtempDisposableSync(join(tmpdir(), "stage-"));
  const file = join(folder.path, "output");
  const progress = await run("ffmpeg", [
    "-nostdin",
    "-xerror",
    "-progress",
    "pipe:1",
    ...args,
    "-an",
    "-fps_mode",
    "passthrough",
    file,
  ]);
  const written = Number([...progress.matchAll(/^frame=(\d+)/gm)].at(-1)?.[1]);
  if (written !== frames) {
    throw new Error(`ffmpeg gave ${written} frames where ${frames} were due. A filter must keep every frame.`);
  }
  await upload(file, output);
}

async function transform(task: Task, filters: string, format: string[]): Promise<object> {
  const { args, graph } = reading(task);
  const frames = Math.min(...Object.values(task.inputs).map(countOf));
  const [count, per] = task.video.rate;
  const renumbered = `settb=${per}/${count},setpts=N`;
  await produce(task, frames, [
    ...args,
    "-filter_complex",
    `${graph};${filters},${renumbered}`,
    "-enc_time_base",
    `${per}/${count}`,
    ...format,
  ]);
  return { frames };
}

async function decode(task: Task): Promise<object> {
  const [{ url, count }] = task.inputs.chunks as [Part];
  const skip = Math.min(task.first, LEAD_FRAMES);
  const from = task.seek ? ["-ss", task.seek.toFixed(6)] : [];
  await produce(task, skip + count, [
    ...from,
    "-i",
    url,
    "-map",
    "0:v:0",
    "-frames:v",
    String(skip + count),
    ...AS_FRAMES,
  ]);
  return { frames: count, skip };
}

async function findCuts({ inputs, config }: Task): Promise<object> {
  const [{ url, skip }] = inputs.frames as [Part];
  using folder = mkdtempDisposableSync(join(tmpdir(), "stage-"));
  const scores = join(folder.path, "scores");
  await run("ffmpeg", [
    "-nostdin",
    "-i",
    url,
    "-vf",
    `select=gte(scene\\,0),metadata=print:file=${scores}`,
    "-f",
    "null",
    "-",
  ]);
  const byFrame = [...readFileSync(scores, "utf8").matchAll(/scene_score=([\d.]+)/g)].slice(skip);
  return { cuts: byFrame.flatMap(([, score], frame) => (Number(score) > Number(config.threshold) ? frame : [])) };
}

/** One fragment that stands alone, with the same decoder settings whatever it shows, so that segments can be joined. */
function encode(task: Task): Promise<object> {
  const { lossless, crf, preset = "" } = task.config;
  const quality = lossless ? ["-qp", "0"] : ["-crf", String(crf), "-pix_fmt", "yuv420p"];
  const codec = ["-c:v", "libx264", "-preset", preset, ...quality, "-bf", "0", "-x264-params", "stitchable=1"];
  const fragments = [
    "-movflags",
    "empty_moov+default_base_moof+frag_custom+skip_trailer",
    "-video_track_timescale",
    String(task.video.rate[0]),
  ];
  return transform(task, "[frames]null", [...codec, ...fragments, "-f", "mp4"]);
}

export function runStage(task: Task): Promise<object> {
  const { stage, config } = task;
  if (stage === "decode") return decode(task);
  if (stage === "filter") return transform(task, `[frames]${config.filter}`, AS_FRAMES);
  if (stage === "blend") {
    return transform(task, `[frames_0][frames_1]blend=all_mode=${config.mode}:shortest=1`, AS_FRAMES);
  }
  if (stage === "scene_change") return findCuts(task);
  if (stage === "encode") return encode(task);
  throw new Error(`There is no stage "${stage}".`);
}
