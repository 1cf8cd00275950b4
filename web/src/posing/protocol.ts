// Joints are indices into the rig, and places are in the rig's world.
import type { Hold, Services } from "../generated";

type Timeline<V> = Required<Services[`keyframe_recorder/timeline/${V & string}` & keyof Services]>;

export type Interpolation = Timeline<"interpolate">["kind"];
export type Format = Timeline<"export">["format"];
export type PosingSettings = Pick<
  Required<Services["keyframe_recorder/set_parameters_atomically"]>,
  "mode" | "floor_lock" | "key_selected" | "loop"
>;
export type Grab = Omit<Hold, "type">;
