import { z } from "zod";

/** Frames of one object: `count` of them, after the first `skip`. */
export const Part = z.object({ key: z.string(), skip: z.int(), count: z.int() });
export type Part = z.infer<typeof Part>;

/**
 * What flows on a stream. It stands for `span` frames of the source, from frame `first`. A stream's events tile the
 * source with no gap, so one whose frames were dropped still flows, with no parts.
 */
export const StreamEvent = z.object({
  first: z.int(),
  span: z.int(),
  parts: z.array(Part),
  /** The frames of the source, within the span, at which a scene begins. */
  cuts: z.array(z.int()).optional(),
  /** For a chunk of an input: the second to seek to. */
  seek: z.number().optional(),
});
export type StreamEvent = z.infer<typeof StreamEvent>;

export const endOf = ({ first, span }: StreamEvent): number => first + span;
export const framesIn = ({ parts }: Pick<StreamEvent, "parts">): number =>
  parts.reduce((sum, { count }) => sum + count, 0);

/**
 * The part of an event from one frame of the source up to another. If a stage dropped frames, those that are left
 * count as the first of the span.
 */
export function slice(event: StreamEvent, from: number, to: number): StreamEvent {
  let at = event.first;
  const parts = event.parts.flatMap(({ key, skip, count }) => {
    const start = Math.max(from, at);
    const end = Math.min(to, at + count);
    const part = { key, skip: skip + start - at, count: end - start };
    at += count;
    return part.count > 0 ? [part] : [];
  });
  return { first: from, span: to - from, parts, cuts: event.cuts?.filter((cut) => cut >= from && cut < to) };
}

/** Makes one event of several that follow each other with no gap. */
export function join(events: StreamEvent[]): StreamEvent {
  return {
    first: events[0]?.first ?? 0,
    span: events.reduce((sum, event) => sum + event.span, 0),
    parts: events.flatMap(({ parts }) => parts),
    cuts: events.flatMap(({ cuts = [] }) => cuts),
  };
}
