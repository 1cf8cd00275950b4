// The arithmetic of the curve editor and the dope sheet.
import type { Services } from "../generated";
import type { Span } from "./strip-times";

/** The selected keys' frames, by the name of a part, a channel or one curve of a channel. */
export type Selection = ReadonlyMap<string, ReadonlySet<number>>;
export type Cell = [name: string, frame: number];

export type Move = Omit<Services["keyframe_recorder/curves/move"], "actor" | "keys" | "preview">;

export const cellsOf = (selection: Selection): Cell[] =>
  [...selection].flatMap(([name, frames]) => [...frames].map((frame): Cell => [name, frame]));

export function selectionOf(cells: Cell[]): Selection {
  const selection = new Map<string, Set<number>>();
  for (const [name, frame] of cells)
    selection.set(name, (selection.get(name) ?? new Set<number>()).add(frame));
  return selection;
}

/** The frames that have a selected key, sorted and without repeats. */
export const framesIn = (selection: Selection): number[] =>
  [...new Set(cellsOf(selection).map(([, frame]) => frame))].sort((a, b) => a - b);

export const asJson = (selection: Selection): string =>
  JSON.stringify(Object.fromEntries([...selection].map(([name, frames]) => [name, [...frames]])));

/** Where a move puts the selected keys. A joint's key at frame 0 stays, unless it is copied. */
export const movedSelection = (
  selection: Selection,
  { by = 0, stretch = 1, about = 0, copy }: Move,
) =>
  selectionOf(
    cellsOf(selection).map(([name, frame]) => [
      name,
      frame || copy || name.endsWith(".value")
        ? Math.round(about + (frame - about) * stretch + by)
        : 0,
    ]),
  );

/** The smallest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((one) => one * power >= least) ?? 10);
}

/** A range that holds these values with a margin. `narrowest` keeps noise from filling it. */
export function paddedRange(values: number[], narrowest: number): Span {
  const [low, high] = [Math.min, Math.max].map((most) =>
    values.reduce((a, b) => most(a, b), values[0] ?? 0),
  );
  const half = 0.62 * Math.max(high - low, narrowest);
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

/** A speed curve's value at a time: the same monotone cubic that the graph retimes by. */
export function speedAt(points: [number, number][], at: number): number {
  const after = points.findIndex(([time]) => time > at);
  if (after < 1) return points.at(after)?.[1] ?? 1;
  const rise = (from: number) =>
    points[from] && points[from + 1]
      ? (points[from + 1][1] - points[from][1]) / (points[from + 1][0] - points[from][0])
      : 0;
  const slope = (a: number, b: number) => (a * b > 0 ? (2 * a * b) / (a + b) : 0);
  const [[start, value], own] = [points[after - 1], rise(after - 1)];
  const fraction = (at - start) / (points[after][0] - start);
  const bend =
    (1 - fraction) * (slope(rise(after - 2), own) - own) -
    fraction * (slope(own, rise(after)) - own);
  return value + (at - start) * (own + (1 - fraction) * bend);
}
