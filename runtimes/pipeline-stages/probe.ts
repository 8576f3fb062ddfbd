import { run } from "./programs.ts";

const MAX_CHUNKS = 100_000;
/** A decoded chunk keeps so many frames from before it, since a frame's scene score depends on them. */
export const LEAD_FRAMES = 2;

/** A chunk's length is given in frames, or else in seconds. */
export interface ProbeTask {
  url: string;
  seconds?: number;
  frames?: number;
}

/** What ffprobe prints. */
interface Probed {
  streams: { index: number; codec_type: string; width: number; height: number; r_frame_rate: string }[];
  packets?: { stream_index: number; pts_time?: string; flags: string }[];
  format: { start_time?: string };
}

/** Reads the time of every frame, without decoding any, and so finds where each chunk begins. */
export async function probe({ url, seconds = 1, frames: given }: ProbeTask): Promise<object> {
  const entries =
    "stream=index,codec_type,width,height,r_frame_rate:packet=stream_index,pts_time,flags:format=start_time";
  const printed = await run("ffprobe", ["-show_entries", entries, "-of", "json=compact=1", url]);
  const { streams, packets = [], format }: Probed = JSON.parse(printed);
  const video = streams.find(({ codec_type }) => codec_type === "video");
  // A packet with the flag D is discarded after decoding, and gives no frame.
  const times = packets
    .filter(({ stream_index, flags }) => stream_index === video?.index && !flags.includes("D"))
    .map(({ pts_time }) => Number(pts_time) - Number(format.start_time ?? 0))
    .sort((one, other) => one - other);
  if (!video || times.length === 0) throw new Error("It has no video frames.");
  if (times.some(Number.isNaN)) throw new Error("Its frames have no timestamps. Put it in an MP4 or Matroska file.");

  const [count = 25, per = 1] = video.r_frame_rate.split("/").map(Number);
  const chunkFrames = given ?? Math.max(1, Math.round((seconds * count) / per));
  if (times.length / chunkFrames > MAX_CHUNKS) {
    throw new Error(`It would make more than ${MAX_CHUNKS} chunks. Raise --chunk.`);
  }
  // Halfway between two frames, so that no rounding can land on the wrong one.
  const before = (frame: number): number =>
    frame < 1 ? 0 : ((times[frame - 1] as number) + (times[frame] as number)) / 2;
  return {
    frames: times.length,
    rate: [count, per],
    width: video.width,
    height: video.height,
    chunkFrames,
    hasAudio: streams.some(({ codec_type }) => codec_type === "audio"),
    seeks: Array.from({ length: Math.ceil(times.length / chunkFrames) }, (_, chunk) =>
      before(chunk * chunkFrames - LEAD_FRAMES),
    ),
  };
}
