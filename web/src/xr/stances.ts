import { Vector3 } from "three";

/** How the work is laid out before the animator, in real metres from the eyes. */
export interface Stance {
  /** The character's height. */
  height: number;
  /** How far in front the character stands. */
  ahead: number;
  /** How far below the eyes its feet are. With none, it stands on the real floor. */
  drop?: number;
  menu: Vector3;
}

export const STANCES = {
  table: { height: 0.46, ahead: 0.52, drop: 0.32, menu: new Vector3(0.33, 0, -0.48) },
  // Everything is under the shoulders, where forearms that rest on a chair's arms reach it.
  low: { height: 0.38, ahead: 0.42, drop: 0.58, menu: new Vector3(0.14, 0.42, -0.5) },
  life: { height: 1.75, ahead: 0.7, menu: new Vector3(0.2, 0.42, -0.42) },
} satisfies Record<string, Stance>;
