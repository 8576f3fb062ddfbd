import { z } from "zod";

export interface Stage {
  /** A port's name, up to any `_`, is the type of its stream. */
  inputs: string[];
  output: string;
  config: z.ZodType<Record<string, unknown>>;
}

const FilterText = z.string().min(1).max(4096);

export const STAGES: Record<string, Stage> = {
  decode: { inputs: ["chunks"], output: "frames", config: z.strictObject({}) },
  filter: { inputs: ["frames"], output: "frames", config: z.strictObject({ filter: FilterText }) },
  blend: {
    inputs: ["frames_0", "frames_1"],
    output: "frames",
    config: z.strictObject({
      mode: z
        .string()
        .regex(/^[a-z0-9]+$/)
        .default("average"),
    }),
  },
  scene_change: {
    inputs: ["frames"],
    output: "frames",
    config: z.strictObject({ threshold: z.number().min(0).max(1).default(0.3) }),
  },
  encode: {
    inputs: ["frames"],
    output: "segments",
    config: z.strictObject({
      lossless: z.boolean().default(false),
      crf: z.int().min(1).max(51).default(23),
      preset: z.enum(["ultrafast", "veryfast", "fast", "medium", "slow"]).default("veryfast"),
    }),
  },
};

/** A user's function takes frames and gives frames. */
export const usersStage = (isPaired: boolean): Stage => ({
  inputs: isPaired ? ["frames_0", "frames_1"] : ["frames"],
  output: "frames",
  config: z.record(z.string(), z.unknown()),
});
