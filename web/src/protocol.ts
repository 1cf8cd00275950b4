// Short names for parts of `generated.ts`.
import type { Hand, Rig, Services, States } from "./generated";

export type { Hand, Pose } from "./generated";
export type Side = Hand["side"];
export type Vec = States["balance"][number];
export type Quat = Hand["rotation"];

export interface Channels extends States {
  /** Why one of this tab's calls was refused. It comes from the page, not from the graph. */
  notice: { text: string };
}

/** The names of the services under a prefix, without that prefix. */
export type CommandOf<Prefix extends string> = {
  [S in keyof Services]: S extends `${Prefix}/${infer V}` ? V : never;
}[keyof Services];

export const SIDES: Side[] = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];
/** The indices of the fingertips among a hand's 26 joints. */
export const TIPS = [5, 10, 15, 20, 25];
export const hipsOf = (rig?: Rig): number =>
  rig?.joints.findIndex(({ role }) => role === "hips") ?? -1;
export const otherSide = (side: Side): Side => (side === "left" ? "right" : "left");
