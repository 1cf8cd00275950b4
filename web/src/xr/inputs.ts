// What a headset tracks. Positions are in the animator's room, in real metres.
import type { Controller, Place, TrackedHand } from "../generated";

export interface Body {
  head: Place;
  hands: TrackedHand[];
  controllers: Controller[];
}

// WebXR's xr-standard layout.
export const [TRIGGER, SQUEEZE, STICK, LOWER, UPPER] = [0, 1, 3, 4, 5];
export const [STICK_X, STICK_Y] = [2, 3];
