// The other half of studio/headset_protocol.py. Places are in the animator's life-size room.
import type { Quat, Side, Vec } from "../protocol";

/** It points along its own x. */
export interface Place {
  position: Vec;
  rotation: Quat;
}

export interface TrackedHand {
  side: Side;
  /** 26, in OpenXR's order. */
  joints: Vec[];
  rotation: Quat;
}

export interface Controller extends Place {
  side: Side;
  axes: number[];
  buttons: number[];
}

export interface Body {
  head: Place;
  hands: TrackedHand[];
  controllers: Controller[];
}

/** Where the room stands in the rig's world. */
export interface RoomState {
  position: Vec;
  heading: number;
  scale: number;
  /** Those that must not grab the character. */
  busy: Side[];
}

export interface Navigation {
  linear: Vec;
  angular: Vec;
}

export interface RoomChannels {
  /** Whether any tab is in VR. */
  worn: boolean;
  head: Place | null;
  room: RoomState;
  navigation: Navigation | null;
  /** A hand tracker that is not the headset's own. It looks along its z; with no place, it is worn. */
  sensor: { place: Place | null } | null;
  recentrings: number;
}

/** With nothing more, the headset has been taken off. */
export type HeadsetCommand =
  { type: "headset" } | ({ type: "headset"; room: RoomState; see_through: boolean } & Body);

// WebXR's xr-standard layout.
export const [TRIGGER, SQUEEZE, STICK, LOWER, UPPER] = [0, 1, 3, 4, 5];
export const [STICK_X, STICK_Y] = [2, 3];
