// The arithmetic of the curve editor and the dope sheet.
import type { Services } from "../generated";
import type { Span } from "./strip-times";

/** Frames, by the name of a part, a channel or one curve of a channel. */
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

/** In order, and once each. */
export const framesIn = (selection: Selection): number[] =>
  [...new Set(cellsOf(selection).map(([, frame]) => frame))].sort((a, b) => a - b);

export const asJson = (selection: Selection): string =>
  JSON.stringify(Object.fromEntries([...selection].map(([name, frames]) => [name, [...frames]])));

/** A joint's key at 0 stays there, unless it is copied. */
export const landed = (selection: Selection, { by = 0, stretch = 1, about = 0, copy }: Move) =>
  selectionOf(
    cellsOf(selection).map(([name, frame]) => [
      name,
      frame || copy || name.endsWith(".value")
        ? Math.round(about + (frame - about) * stretch + by)
        : 0,
    ]),
  );

/** The least of 1, 2, 5, 10 and so on that is as large. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((one) => one * power >= least) ?? 10);
}

/** With a margin, and never so narrow that a still curve's noise would fill it. */
export function around(values: number[], narrowest: number): Span {
  const [low, high] = [Math.min, Math.max].map((most) =>
    values.reduce((a, b) => most(a, b), values[0] ?? 0),
  );
  const half = 0.62 * Math.max(high - low, narrowest);
  return [(low + high) / 2 - half, (low + high) / 2 + half];
}

/** The speed curve that the graph retimes by, which never overshoots its points. */
export function through(points: [number, number][], at: number): number {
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
