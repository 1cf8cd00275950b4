// The marks that are painted on a mesh's vertices, and their colours.
import { Color } from "three";
import type { Layer } from "./state";

export const FIXED = -1;
export const LAYER_COLOURS = { fixed: "#5b7fc7", region: "#e6d9c3", stiffness: "#8a5a3c" };
const HANDLES = [
  "#f0a03f",
  "#ff6257",
  "#56d18b",
  "#c58af9",
  "#4fd0dd",
  "#f78fc2",
  "#b9d94a",
  "#fff",
];
export const CLAY = new Color("#cdbfa9");
const [OUTSIDE, HARD, SOFT] = ["#55515c", "#7d5236", "#f3b9b2"].map((one) => new Color(one));
const STEPS = 10; // marks of stiffness for each factor of ten

export const handleColour = (handle: number): string => HANDLES[handle - 1];

export interface Dab {
  layer: Layer;
  handle: number;
  stiffness: number;
  erase: boolean;
}

/**
 * Unpacks the graph's marks: three rows (handle, region, stiffness) of one byte a vertex. Marks
 * that do not fit this mesh give blank rows.
 */
export async function unpackMarks(packed: string, count: number): Promise<Int8Array> {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const marks = new Int8Array(packed ? await new Response(stream).arrayBuffer() : []);
  return marks.length === 3 * count ? marks : new Int8Array(3 * count);
}

export function packMask(chosen: Uint8Array): string {
  const bits = new Uint8Array(Math.ceil(chosen.length / 8));
  for (let vertex = 0; vertex < chosen.length; vertex++) {
    bits[vertex >> 3] |= chosen[vertex] << (vertex & 7);
  }
  return btoa(Array.from(bits, (byte) => String.fromCharCode(byte)).join(""));
}

/** The marks after a stroke over the chosen vertices, as the graph will compute them. */
export function painted(marks: Int8Array, chosen: Uint8Array, dab: Dab): Int8Array {
  const [row, mark] = {
    fixed: [0, FIXED],
    handle: [0, dab.handle],
    region: [1, 1],
    stiffness: [2, Math.round(STEPS * Math.log10(dab.stiffness))],
  }[dab.layer];
  const result = marks.slice();
  for (let vertex = 0; vertex < chosen.length; vertex++) {
    if (chosen[vertex]) result[row * chosen.length + vertex] = dab.erase ? 0 : mark;
  }
  return result;
}

export function colourIn(marks: Int8Array, colours: Float32Array): void {
  const count = marks.length / 3;
  const hasRegion = marks.subarray(count, 2 * count).includes(1);
  const owners = [LAYER_COLOURS.fixed, "#000", ...HANDLES].map((one) => new Color(one));
  const byStiffness = Array.from({ length: 256 }, (_, at) => {
    const stiffness = at - 128;
    const weight = stiffness && 0.35 + Math.abs(stiffness) / (5 * STEPS);
    return CLAY.clone().lerp(stiffness > 0 ? HARD : SOFT, weight);
  });
  for (let vertex = 0; vertex < count; vertex++) {
    const free =
      hasRegion && !marks[count + vertex] ? OUTSIDE : byStiffness[marks[2 * count + vertex] + 128];
    const { r, g, b } = marks[vertex] ? owners[marks[vertex] - FIXED] : free;
    colours[3 * vertex] = r;
    colours[3 * vertex + 1] = g;
    colours[3 * vertex + 2] = b;
  }
}
