// Places are in the animator's life-size room.
import type { Controller, Place, RoomState, TrackedHand } from "../generated";
import type { Vec } from "../protocol";

export interface Body {
  head: Place;
  hands: TrackedHand[];
  controllers: Controller[];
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

// WebXR's xr-standard layout.
export const [TRIGGER, SQUEEZE, STICK, LOWER, UPPER] = [0, 1, 3, 4, 5];
export const [STICK_X, STICK_Y] = [2, 3];
