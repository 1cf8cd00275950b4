// What the socket carries beside `generated.ts`: see `wire_form`. Axes: x forward, y left, z up.
import type { NodeStatus, Rig, Services, States } from "./generated";
import type { RoomChannels } from "./xr/protocol";

export type Side = "left" | "right";
export type Vec = [number, number, number];
export type Quat = [number, number, number, number];

export interface Pose {
  rig: number;
  /** Seven numbers a joint: world position, then local rotation. */
  joints: number[];
}

export interface Hand {
  side: Side;
  joints: (Vec | [null, null, null])[];
  rotation: Quat;
  flexion: (number | null)[];
  settled: number;
  withdrawing: boolean;
}

export interface Channels extends States, RoomChannels {
  puppets: { own: string; all: string[] };
  options: { virtualHands: boolean };
  rig: Rig;
  /** While a clip plays, with that moment as it was before it was reduced. */
  pose: Pose & { original?: Pose };
  hands: Hand[];
  /** The character's joint, the hand (1 left, 2 right) and that hand's joint. */
  strings: [number, number, number][];
  /** The centre of mass, then the support polygon. */
  balance: Vec[];
  nodes: Record<string, NodeStatus>;
  notice: { text: string };
}

/** The last parts of the names of the services under a prefix. */
export type Verb<Prefix extends string> = {
  [S in keyof Services]: S extends `${Prefix}/${infer V}` ? V : never;
}[keyof Services];

export const SIDES: Side[] = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];
export const TIPS = [5, 10, 15, 20, 25];
export const hipsOf = (rig?: Rig): number =>
  rig?.joints.findIndex(({ role }) => role === "hips") ?? -1;
export const otherSide = (side: Side): Side => (side === "left" ? "right" : "left");
