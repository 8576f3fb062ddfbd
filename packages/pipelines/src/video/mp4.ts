/** Just enough of MP4 to set segments that were encoded apart one after another. */
import { FwError } from "@fireworks/core";

const HEADER_BYTES = 8;

const malformed = (): FwError => new FwError("FUNCTION_FAILED", "An encoded segment is not a fragmented MP4.");

/** The boxes share the buffer's memory. */
function boxesIn(bytes: Buffer): { type: string; whole: Buffer; content: Buffer }[] {
  const boxes = [];
  for (let at = 0; at < bytes.length; ) {
    const size = at + HEADER_BYTES <= bytes.length ? bytes.readUInt32BE(at) : 0;
    if (size < HEADER_BYTES || at + size > bytes.length) throw malformed();
    boxes.push({
      type: bytes.toString("latin1", at + 4, at + 8),
      whole: bytes.subarray(at, at + size),
      content: bytes.subarray(at + HEADER_BYTES, at + size),
    });
    at += size;
  }
  return boxes;
}

/** The contents of every box at a path, such as moof, traf, tfdt. */
function inside(bytes: Buffer, ...path: string[]): Buffer[] {
  let found = [bytes];
  for (const name of path) {
    const boxes = found.flatMap(boxesIn).filter(({ type }) => type === name);
    found = boxes.map(({ content }) => content);
  }
  return found;
}

export interface Segment {
  /** What a player needs first. */
  init: Buffer;
  /** The decoder's settings, which all segments of one video must share. */
  codecSettings: Buffer;
  media: Buffer;
}

/** Moves the segment's frames to begin at `ticks`, and numbers it. */
export function placeSegment(file: Buffer, ticks: number, number: number): Segment {
  // A tfdt box holds a fragment's start time: 4 bytes of version and flags, and then 8 of ticks.
  const times = inside(file, "moof", "traf", "tfdt");
  // This finds the type of the box with the H.264 settings. Its size is in the 4 bytes before.
  const settingsAt = file.indexOf("avcC");
  if (times.length === 0 || settingsAt < 0 || times.some((time) => time.length !== 12)) throw malformed();
  for (const time of times) time.writeBigUInt64BE(time.readBigUInt64BE(4) + BigInt(ticks), 4);
  for (const header of inside(file, "moof", "mfhd")) header.writeUInt32BE(number, 4);
  const only = (...types: string[]): Buffer =>
    Buffer.concat(boxesIn(file).flatMap(({ type, whole }) => (types.includes(type) ? [whole] : [])));
  const codecSettings = file.subarray(settingsAt + 4, settingsAt - 4 + file.readUInt32BE(settingsAt - 4));
  return { init: only("ftyp", "moov"), media: only("moof", "mdat"), codecSettings };
}

export const sizeOf = (init: Buffer): { width: number; height: number } => {
  const [header] = inside(init, "moov", "trak", "tkhd");
  if (!header) throw malformed();
  return { width: header.readUInt16BE(header.length - 8), height: header.readUInt16BE(header.length - 4) };
};
