// The other half of studio/posing_protocol.py, and the topics that tell of the timeline.
// Joints are indices into the rig, and places are in the rig's world.
import type { Quat, Side, Vec } from "../protocol";

export type Interpolation = "stepped" | "linear" | "eased";
export type Format = "glb" | "fbx" | "bvh";

export interface KeyMark {
  frame: number;
  time: number;
  /** From it to the next. Keys that were extracted from a motion are fitted. */
  interpolation: Interpolation | "fitted";
  /** Or else it holds only some joints. */
  whole: boolean;
}

export interface PosingSettings {
  mode: "perform" | "pose" | "deform";
  floor_lock: boolean;
  key_selected: boolean;
  loop: boolean;
}

export interface TimelineState extends PosingSettings {
  on_stage: boolean;
  rig: number | null;
  fps: number;
  /** Its last frame. */
  length: number;
  frame: number;
  playing: boolean;
  selected: number[];
  pinned: number[];
  held: { client: string; joint: number }[];
  copied: boolean;
}

export interface Guides {
  rig: number | null;
  /** The nearest keys on either side of the cursor, nearest first. */
  before: { frame: number; joints: number[] }[];
  after: { frame: number; joints: number[] }[];
  paths: { joint: number; frames: number[]; points: Vec[] }[];
}

export interface Pointer {
  side: Side;
  joints: (Vec | null)[];
  point: Vec;
  /** From 0, wide open, to 1, where a pinch takes hold. */
  closed: number;
  /** The joint that it holds or would hold, and where on its bone. */
  joint: number | null;
  spot: Vec | null;
  holding: boolean;
  lost: boolean;
}

export interface Grab {
  /** Small letters, digits and hyphens. The server keeps each tab's clients apart. */
  client: string;
  event: "down" | "move" | "up";
  joint: number;
  position: Vec;
  /** Only its change since `down` counts. */
  rotation: Quat;
  /** The held spot on the bone. */
  point?: Vec;
  control?: "" | "rotate" | "cancel";
}

export type PlainVerb =
  "undo" | "redo" | "play" | "pause" | "next_key" | "previous_key" | "copy" | "clear";

/** The verbs that take arguments. */
export interface Verbs {
  seek: { frame: number };
  select: { parts: number[] };
  key: { parts?: number[] };
  pin: { parts?: number[]; pinned: boolean };
  reset: { parts?: number[] };
  mirror: { parts?: number[] };
  paste: { parts?: number[]; flipped?: boolean };
  fingers: { delay?: number; cancel?: boolean };
  delete_keys: { frames?: number[] };
  move_keys: { frames: number[]; by: number; copy?: boolean };
  interpolate: { frames?: number[]; kind: Interpolation };
  length: { seconds: number; stretch: boolean };
  rate: { fps: number };
  load: { fps?: number };
  export: { format: Format; in_place: boolean; name: string; only: boolean };
}

export interface PosingChannels {
  timeline: TimelineState;
  guides: Guides;
  pointers: { rig: number | null; hands: Pointer[] };
}

export type PosingCommand =
  | ({ type: "grab" } & Grab)
  | { type: "press"; verb: PlainVerb }
  | { type: "timeline"; verb: keyof Verbs; arguments: Verbs[keyof Verbs] }
  | { type: "posing"; settings: Partial<PosingSettings> };
