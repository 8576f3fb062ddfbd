import { appendFile, rename, writeFile } from "node:fs/promises";
import { dirname, extname, join, parse } from "node:path";
import { FwError } from "@fireworks/core";
import type { Video } from "../stage-calls.ts";
import { placeSegment, type Segment, sizeOf } from "./mp4.ts";

export interface VideoOutput {
  /** The next encoded segment, of so many frames. */
  append(file: Buffer, frames: number): Promise<void>;
  finish(): Promise<void>;
}

const isDash = (path: string): boolean => extname(path).toLowerCase() === ".mpd";

/** One MP4, which takes its name when it is whole; or DASH, whose manifest grows as each segment arrives. */
export function openOutput(path: string, { rate: [ticksPerSecond, ticksPerFrame] }: Pick<Video, "rate">): VideoOutput {
  const partial = `${path}.partial`;
  const stem = parse(path).name.replace(/[^\w-]/g, "_");
  const durations: number[] = [];
  let ticks = 0;
  let bytes = 0;
  let opening: Segment | undefined;

  function manifest({ init, codecSettings }: Segment): string {
    const { width, height } = sizeOf(init);
    const seconds = ticks / ticksPerSecond;
    return `<?xml version="1.0" encoding="utf-8"?>
<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-live:2011" type="static" mediaPresentationDuration="PT${seconds.toFixed(3)}S" minBufferTime="PT2S">
  <Period start="PT0S">
    <AdaptationSet contentType="video" mimeType="video/mp4" startWithSAP="1">
      <Representation id="0" codecs="avc1.${codecSettings.toString("hex", 1, 4)}" bandwidth="${Math.ceil((8 * bytes) / seconds)}" width="${width}" height="${height}" frameRate="${ticksPerSecond}/${ticksPerFrame}">
        <SegmentTemplate timescale="${ticksPerSecond}" initialization="${stem}-init.m4s" media="${stem}-$Number$.m4s" startNumber="1">
          <SegmentTimeline>${durations.map((duration, index) => `<S${index === 0 ? ' t="0"' : ""} d="${duration}"/>`).join("")}</SegmentTimeline>
        </SegmentTemplate>
      </Representation>
    </AdaptationSet>
  </Period>
</MPD>
`;
  }

  return {
    async append(file, frames) {
      durations.push(frames * ticksPerFrame);
      const number = durations.length;
      const segment = placeSegment(file, ticks, number);
      opening ??= segment;
      if (!segment.codecSettings.equals(opening.codecSettings)) {
        throw new FwError("FUNCTION_FAILED", `Segment ${number} has another size or format than the first.`, {
          remedy: "Give every frame the same, with a scale or format filter.",
        });
      }
      ticks += frames * ticksPerFrame;
      bytes += segment.media.length;
      if (number === 1) await writeFile(isDash(path) ? join(dirname(path), `${stem}-init.m4s`) : partial, segment.init);
      if (!isDash(path)) return appendFile(partial, segment.media);
      await writeFile(join(dirname(path), `${stem}-${number}.m4s`), segment.media);
      await writeFile(partial, manifest(opening));
      await rename(partial, path);
    },
    async finish() {
      if (!isDash(path)) await rename(partial, path);
    },
  };
}
