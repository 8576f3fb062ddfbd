/** kafkajs reads only gzip by itself, and to any size. Users' producers compress in all four of Kafka's ways. */
import { promisify } from "node:util";
import { gunzip, zstdDecompress } from "node:zlib";
import { MIB } from "@fireworks/core";
import kafkajs from "kafkajs";
import lz4 from "lz4js";
import snappy from "snappyjs";

/** A broker takes a batch of 1 MB by default, as it is packed. */
export const LARGEST_BATCH_BYTES = 64 * MIB;
/** Java's producer puts this, and two version numbers, before blocks that each start with their length. */
const SNAPPY_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const SNAPPY_HEADER_BYTES = 16;
const LENGTH_BYTES = 4;

async function unpackSnappy(packed: Buffer): Promise<Buffer> {
  const isFramed = packed.subarray(0, SNAPPY_MAGIC.length).equals(SNAPPY_MAGIC);
  if (!isFramed) return snappy.uncompress(packed, LARGEST_BATCH_BYTES);
  const blocks: Buffer[] = [];
  let roomBytes = LARGEST_BATCH_BYTES;
  for (let at = SNAPPY_HEADER_BYTES; at < packed.length; ) {
    const end = at + LENGTH_BYTES + packed.readUInt32BE(at);
    const block = snappy.uncompress(packed.subarray(at + LENGTH_BYTES, end), roomBytes);
    blocks.push(block);
    roomBytes -= block.length;
    at = end;
  }
  return Buffer.concat(blocks);
}

async function unpackLz4(packed: Buffer): Promise<Buffer> {
  // Its types say that it returns nothing.
  const bytes = Number(lz4.decompressBound(packed));
  if (bytes > LARGEST_BATCH_BYTES) throw new Error("a batch of messages is too large");
  return Buffer.from(lz4.decompress(packed));
}

export function addCodecs(): void {
  const { CompressionCodecs: codecs, CompressionTypes: types } = kafkajs;
  const limit = { maxOutputLength: LARGEST_BATCH_BYTES };
  codecs[types.GZIP] = () => ({ decompress: (packed: Buffer) => promisify(gunzip)(packed, limit) });
  codecs[types.ZSTD] = () => ({ decompress: (packed: Buffer) => promisify(zstdDecompress)(packed, limit) });
  codecs[types.Snappy] = () => ({ decompress: unpackSnappy });
  codecs[types.LZ4] = () => ({ decompress: unpackLz4 });
}
