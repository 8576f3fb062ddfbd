/** The function behind Sprocket's built-in stages. It runs in a guest, with the ffmpeg layer. */
import { probe } from "./probe.ts";
import { runStage, type Task } from "./stages.ts";

export function main(task: Task | Parameters<typeof probe>[0]): Promise<object> {
  return "url" in task ? probe(task) : runStage(task);
}
