// The other half of strings/scheme.py and studio/scheme_protocol.py in hand_puppet_nodes.
import { FINGERS, SIDES } from "../protocol";

export interface Tie {
  source: string;
  input: string;
  joint: string;
  output: string;
  gain: number;
  /** Degrees, or hundredths of a leg. */
  limits: [number, number];
  bones: number;
  lag: number;
  optional: boolean;
}

export interface Scheme {
  version: 1;
  name: string;
  base: string;
  ties: Tie[];
}

export interface SchemeState {
  scheme: Scheme;
  text: string;
  joints: number[];
  choices: Record<string, boolean>;
  bases: string[];
  note: string;
  rig: number;
}

export type SchemeCommand = { type: "scheme"; name: string; text?: string };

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

/** The usual one is first. */
export function outputsOf(input: string): string[] {
  if (input === "move" || input === "turn") return [input];
  return [...new Set([OF_FINGERS[input] ?? input, ...TURNS.slice(1), ...MOVES.slice(1)])];
}
