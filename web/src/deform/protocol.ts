// The other half of hand_puppet_nodes/deform/state.py and studio/deform_routes.py.
import type { Pointer } from "../posing/protocol";
import type { Quat, Vec } from "../protocol";

export const FPS = 24;
export const MOST_HANDLES = 8;

export interface Sculpture {
  mesh: { name: string; suffix: string; digest: string };
  up: string;
  /** Deflated, in base 64: each vertex's owner, then its place in the region, then its stiffness. */
  marks: string;
  keys: { frame: number }[];
  length: number;
  eased: boolean;
  target: object | null;
}

export interface Handle {
  number: number;
  position: Vec;
  rotation: Quat;
  held: boolean;
}

export interface Shown {
  folder: string;
  mesh: string;
  vertices: number;
  free: number;
  shape: number;
  target: number;
  miss: number;
  settled: boolean;
}

export interface DeformState {
  shown: Shown | null;
  doing: string;
  handles: Handle[];
  active: number;
  seconds: number;
  playing: boolean;
  trial: { close: boolean; seconds: number; reached: boolean } | null;
  export: { id: string; output: string; state: string; share: number; message: string } | null;
  hands: Pointer[];
  problem: string;
  problems: number;
}

export interface DeformChannels {
  sculpture: { sculpture: Sculpture | null; others: Sculpture["mesh"][] };
  deform: DeformState;
}

export type Layer = "fixed" | "handle" | "region" | "stiffness";
export type Arguments = Record<string, string | number | boolean>;

export type DeformCommand =
  | { type: "deform"; verb: string; arguments: Arguments }
  | {
      type: "handle";
      client: string;
      event: "move" | "up" | "cancel";
      handle: number;
      position: Vec;
      rotation: Quat;
    };
