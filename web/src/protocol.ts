// The other half of hand_puppet_nodes/studio/protocol.py. Axes: x forward, y left, z up.
import type { ClipCommand, OpenClip } from "./clip/protocol";
import type { DeformChannels, DeformCommand } from "./deform/protocol";
import type { Layering, LayersCommand, Stack } from "./layers/protocol";
import type { KeyMark, PosingChannels, PosingCommand } from "./posing/protocol";
import type { RolesCommand } from "./roles/protocol";
import type { AudioTrack, ShotCommand } from "./shot/protocol";
import type { SchemeCommand, SchemeState } from "./strings/protocol";
import type { HeadsetCommand, RoomChannels } from "./xr/protocol";

export type Side = "left" | "right";
export type Vec = [number, number, number];
export type Quat = [number, number, number, number];

/** A node of the file that a joint places; see `rig/followers.py`. */
export interface Follower {
  node: number;
  joint: number;
  end?: number;
  own?: number;
  onward?: number;
  pivot?: number;
}

export interface Rig {
  id: number;
  name: string;
  mesh: { path: string; nodes: number[]; placement: number[][]; followers: Follower[] };
  bulk: Record<"head" | "trunk", { centre: Vec; half: Vec }>;
  /** Why it is not a humanoid. */
  problem: string;
  joints: { name: string; parent: number; role: string | null; translation: Vec; rotation: Quat }[];
}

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

export interface Controls {
  view: "front" | "back";
  body_hand: Side;
  fingers: Record<`${Side}${"Foot" | "Hand"}`, "index" | "middle">;
  move_fingers: boolean;
  move_body: boolean;
  scheme: string;
  pace: number;
  turn: number;
}

export interface NodeStatus {
  level: number;
  message: string;
  values: Record<string, string>;
}

export interface Take {
  id: number;
  name: string;
  rig: number;
  character: string;
  /** 0 if it was made from other takes. */
  hands: number;
  /** Stamps, in nanoseconds. */
  start: number;
  end: number;
  trim: [number, number] | null;
  state: "whole" | "recovered";
}

export interface Transport {
  state: "idle" | "counting" | "recording" | "playing" | "paused";
  take: number | null;
  seconds: number;
  count_in: number;
  automatic: boolean;
  problem: string;
  speed: number;
  layering: Layering | null;
}

export interface Job {
  id: string;
  title: string;
  state: "running" | "done" | "failed";
  share: number;
  message: string;
  output: string;
}

export interface Channels extends DeformChannels, PosingChannels, RoomChannels {
  puppets: { own: string; all: string[] };
  project: {
    path: string;
    settings: Record<string, Record<string, unknown> | undefined>;
    takes: Take[];
    undo: string;
    redo: string;
    /** How many undos and redos there were, and what the last did. */
    stepped: [number, string];
    keys: KeyMark[];
    /** The characters that have keys. `keys` are those of the one that is `shown`. */
    posed: { rig: number; character: string; keys: number; shown: boolean }[];
    /** The user's own, by name, each as JSON. */
    schemes: Record<string, string>;
    /** Of roles: the rig as it was opened, and as the role map makes it. */
    corrections: { original: number; rig: number; roles: string }[];
    stack: Stack;
  };
  transport: Transport;
  jobs: { jobs: Job[] };
  clip: OpenClip;
  audio: AudioTrack;
  options: { virtualHands: boolean };
  rig: Rig;
  /** While a clip plays, with that moment as it was before it was reduced. */
  pose: Pose & { original?: Pose };
  hands: Hand[];
  /** The character's joint, the hand (1 left, 2 right) and that hand's joint. */
  strings: [number, number, number][];
  /** The centre of mass, then the support polygon. */
  balance: Vec[];
  controls: Controls;
  scheme: SchemeState;
  calibration: { step: string; message: string; share: number };
  nodes: Record<string, NodeStatus>;
  notice: { text: string };
}

export interface VirtualHand {
  side: Side;
  position: Vec;
  angles: Vec;
  flexion: number[];
}

export type TakeVerb = "play" | "rename" | "trim" | "delete" | "export" | "solve";
export interface TakeArguments {
  take: number;
  name?: string;
  start?: number;
  end?: number;
  at?: number;
  fps?: number;
  paused?: boolean;
  loop?: boolean;
  in_place?: boolean;
}

export type Command =
  | { type: "next" | "mannequin" }
  | { type: "camera"; position: Vec; forward: Vec }
  | { type: "hands"; hands: VirtualHand[] }
  | { type: "call"; service: string }
  | { type: "gamepad"; axes: number[]; buttons: number[] }
  | { type: "take"; verb: TakeVerb; arguments: TakeArguments }
  | ({ type: "clip" } & ClipCommand)
  | LayersCommand
  | PosingCommand
  | RolesCommand
  | SchemeCommand
  | DeformCommand
  | ShotCommand
  | HeadsetCommand
  | { type: "recording"; settings: { count_in?: number; automatic?: boolean } }
  | { type: "fingers"; fingers: boolean; move_body: boolean }
  | { type: "pace"; pace: number; turn: number }
  | { type: "life"; on: boolean }
  | { type: "handedness"; left_handed: boolean };

export const SIDES: Side[] = ["left", "right"];
export const FINGERS = ["thumb", "index", "middle", "ring", "little"];
export const TIPS = [5, 10, 15, 20, 25];
export const hipsOf = (rig?: Rig): number =>
  rig?.joints.findIndex(({ role }) => role === "hips") ?? -1;
export const otherSide = (side: Side): Side => (side === "left" ? "right" : "left");
