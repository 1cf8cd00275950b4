import type { Vector3 } from "three";

// Heights over the menu's panel, in metres.
export const TOP = 0.014; // of a button at rest
export const TRIP = 0.004; // where it acts
const LIFT = 0.022; // where it is let go
const SLIP = 0.02; // the most that a finger may slide on the way down: more is a hand sweeping by

/** Something on the menu that answers to a fingertip. Points are in the menu's frame. */
export interface Control {
  covers(point: Vector3): boolean;
  press(point: Vector3): void;
  drag?(point: Vector3): void;
  /** `lifted` is false if the hand was lost. */
  release?(lifted: boolean): void;
}

/**
 * One fingertip on the menu. It presses only by coming in through a control's top and going on
 * down. Its path between frames is what counts, so a quick poke is not missed.
 */
export class Poke {
  /** The control that the finger is pushing in, whether or not it has acted yet. */
  on?: Control;
  pressed = false;
  private entry?: Vector3;
  private last?: Vector3;

  /** Follows the fingertip, and gives true at the moment that it presses one of the `controls`. */
  step(tip: Vector3, controls: Control[]): boolean {
    const last = this.last ?? tip;
    this.last = tip;
    if (this.pressed) {
      if (tip.z > LIFT) this.end(true);
      else if (tip.z <= TOP) this.on?.drag?.(tip); // or lifting off would nudge a slider
      return false;
    }
    const crossing = (z: number) => last.clone().lerp(tip, (last.z - z) / (last.z - tip.z));
    if (last.z > TOP && tip.z <= TOP) {
      const entry = crossing(TOP);
      [this.entry, this.on] = [entry, controls.find((one) => one.covers(entry))];
    }
    if (!this.on || !this.entry) return false;
    const point = tip.z <= TRIP ? crossing(TRIP) : tip;
    const slipped = Math.hypot(point.x - this.entry.x, point.y - this.entry.y) > SLIP;
    if (tip.z > TOP || slipped || !controls.includes(this.on)) this.on = undefined;
    else if (tip.z <= TRIP) {
      this.pressed = true;
      this.on.press(this.entry);
    }
    return this.pressed;
  }

  lose(): void {
    this.end(false);
    this.last = undefined;
  }

  private end(lifted: boolean): void {
    if (this.pressed) this.on?.release?.(lifted);
    [this.on, this.pressed] = [undefined, false];
  }
}
