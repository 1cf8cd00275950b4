import { Color } from "three";
import type { Side } from "../protocol";

/** The paper's colours: red for the right hand, blue for the left, and green for a bent finger. */
export const COLOURS = { right: new Color("#ff6257"), left: new Color("#58a6ff") };
export const BENT = new Color("#56d18b");

export function fingerColour(side: Side, flexion: number | null): Color {
  return BENT.clone().lerp(COLOURS[side], Math.min(Math.max(1 + 1.6 * (flexion ?? -1), 0), 1));
}
