// The other half of hand_puppet_nodes/studio/role_routes.py and takes/role_review.py.
import type { Rig, Vec } from "../protocol";

/** A role map's entries: each role's joint by name, and any `character`. */
export type Picks = Record<string, string>;

export interface FileJoint {
  name: string;
  parent: number;
  /** In the file's space. */
  position: Vec;
  /** On the other side, or -1. */
  twin: number;
}

export interface TrialMove {
  name: string;
  roles: string[];
  /** From rest to the end of the move. */
  poses: number[][];
}

export interface Review {
  joints: FileJoint[];
  picks: Picks;
  written: string;
  file: string;
  /** The file's joint for each, or -1 if it was supplied. */
  roles: Record<string, number | undefined>;
  doubts: Record<string, string | undefined>;
  problem: string;
  needs_a_look: boolean;
  /** Null while the picks make no character. */
  rig: Rig | null;
  moves: TrialMove[];
}

export interface RolesCommand {
  type: "roles";
  verb: "correct_roles";
  arguments: { roles: string };
}

export const inWords = (role: string): string => role.replace(/[A-Z]/g, " $&").toLowerCase();

/** The same role on the other side; itself for one in the middle. */
export const opposite = (role: string): string =>
  role.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));
