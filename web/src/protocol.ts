// Short names for parts of `generated.ts`.
import type { Hand, Rig, Services, States } from "./generated";

export type { Hand, Pose } from "./generated";
export type Side = Hand["side"];
export type Vec = States["balance"][number];
export type Quat = Hand["rotation"];

export interface Channels extends States {
  /** This tab's own: why a call of its was refused. */
  notice: { text: string };
}

/** The last parts of the names of the services under a prefix. */
export type CommandOf<Prefix extends string> = {
  [S in keyof Services]: S extends `${Prefix}/${infer V}` ? V : never;
}[keyof Services];

export const SIDES: Side[] = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];
export const TIPS = [5, 10, 15, 20, 25];
export const hipsOf = (rig?: Rig): number =>
  rig?.joints.findIndex(({ role }) => role === "hips") ?? -1;
export const otherSide = (side: Side): Side => (side === "left" ? "right" : "left");
