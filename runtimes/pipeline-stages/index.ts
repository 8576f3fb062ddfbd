/** The function behind a pipeline's built-in stages. It runs in a guest, with the ffmpeg layer. */
import { type ProbeTask, probe } from "./probe.ts";
import { runStage, type Task } from "./stages.ts";

export function main(task: Task | ProbeTask): Promise<object> {
  return "url" in task ? probe(task) : runStage(task);
}
