// The sources, inputs and outputs that a tie can have.
import type { Tie } from "../generated";
import { FINGERS, SIDES } from "../protocol";

export const USUAL_TIE: Tie = {
  source: "right palm",
  input: "turn",
  joint: "head",
  output: "turn",
  gain: 1,
  limits: [-90, 90],
  bones: 0,
  lag: 0.06,
  optional: false,
};

export const MOVES = ["move", "forward", "left", "up"];
const TURNS = ["turn", "roll", "pitch", "yaw"];
const OF_FINGERS: Record<string, string> = { flexion: "pitch", lift: "up", gap: "pitch" };

export const sources = (): string[] => [
  ...SIDES.toReversed().flatMap((side) =>
    ["palm", ...FINGERS, "controller"].map((part) => `${side} ${part}`),
  ),
  "wiimote",
];

export const inputsOf = (source: string): string[] =>
  FINGERS.includes(source.split(" ")[1])
    ? [...Object.keys(OF_FINGERS), ...MOVES]
    : [...TURNS, ...MOVES];

/** The outputs that suit an input, with the default first. */
export function outputsOf(input: string): string[] {
  if (input === "move" || input === "turn") return [input];
  return [...new Set([OF_FINGERS[input] ?? input, ...TURNS.slice(1), ...MOVES.slice(1)])];
}
