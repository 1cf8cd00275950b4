// A strip's times, as `shot/model.py` has them, and what dragging it does to them.
import type { Strip } from "../generated";

export type Timing = Pick<
  Strip,
  "start" | "first" | "last" | "length" | "speed" | "repeats" | "skip"
>;
export type Span = [start: number, end: number];
export type Grip = "start" | "middle" | "end";

export const endOf = ({ start, repeats, first, last, skip, speed }: Timing): number =>
  start + (repeats * (last - first) - skip) / speed;

/** The shot's time for a time of a strip's source, in its first repeat. */
export const shotTime = ({ start, first, skip, speed }: Timing, seconds: number): number =>
  start + (seconds - first - skip) / speed;

export const sourceTime = ({ start, first, skip, speed }: Timing, seconds: number): number =>
  (seconds - start) * speed + first + skip;

const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

/**
 * The fields that change when one end of a strip is dragged to a time. Its motion stays where it is
 * in the shot. With `stretch`, the strip keeps all its motion and changes its speed.
 */
export function trimmed(
  strip: Timing,
  grip: Grip,
  to: number,
  shortest: number,
  stretch = false,
): Partial<Timing> {
  const { start, first, last, length, speed, repeats, skip } = strip;
  const end = endOf(strip);
  const time = grip === "start" ? clamp(to, 0, end - shortest) : Math.max(to, start + shortest);
  if (stretch && grip === "start")
    return { start: time, speed: (speed * (end - start)) / (end - time) };
  if (stretch) return { speed: (speed * (end - start)) / (time - start) };
  const isPlain = repeats === 1 && !skip;
  if (grip === "end") {
    const played = (time - start) * speed + skip;
    return isPlain
      ? { last: Math.min(first + played, length) }
      : { repeats: played / (last - first) };
  }
  const cut = (time - start) * speed;
  if (isPlain)
    return { first: Math.max(first + cut, 0), start: start + Math.max(cut, -first) / speed };
  const whole = Math.floor((skip + cut) / (last - first));
  return { start: time, skip: skip + cut - whole * (last - first), repeats: repeats - whole };
}

/** A span after its middle or one of its ends is dragged by so many seconds. */
export function draggedSpan([start, end]: Span, grip: Grip, by: number, shortest: number): Span {
  if (grip === "start") return [clamp(start + by, 0, end - shortest), end];
  if (grip === "end") return [start, Math.max(end + by, start + shortest)];
  const moved = Math.max(by, -Math.max(start, 0)); // audio may begin before the shot does
  return [start + moved, end + moved];
}

/**
 * Adjusts a shift `by` so that one of the edges lands on a mark within `reach`, or else so that the
 * first edge lands on a frame.
 */
export function snapped(
  edges: number[],
  by: number,
  marks: number[],
  reach: number,
  fps: number,
): number {
  const pulls = edges.flatMap((edge) => marks.map((mark) => mark - edge - by));
  const [pull] = pulls
    .filter((one) => Math.abs(one) < reach)
    .sort((a, b) => Math.abs(a) - Math.abs(b));
  return pull === undefined ? Math.round((edges[0] + by) * fps) / fps - edges[0] : by + pull;
}

/** Sorts spans, rounds them to the millisecond, and joins those that overlap. */
export function merged(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted(([a], [b]) => a - b)) {
    const [start, end] = span.map((seconds) => Number(seconds.toFixed(3)));
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
