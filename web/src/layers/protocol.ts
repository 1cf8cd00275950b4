// The other half of hand_puppet_nodes/studio/layers_protocol.py.

/** Its times are frames of the stack. */
export interface Layer {
  id: number;
  name: string;
  parts: string[];
  first: number;
  last: number;
  fade_in: number;
  fade_out: number;
  weight: number;
  muted: boolean;
  base: boolean;
}

export interface Stack {
  rig: number | null;
  /** From the bottom up. */
  layers: Layer[];
  fps: number;
}

export interface Layering {
  /** Seconds. It runs during a count-in too, and may then be negative. */
  playhead: number;
  offered: string[];
  armed: string[];
  punch: [number, number] | null;
  fade: number;
  loading: boolean;
  /** Those of the armed parts. */
  joints: number[];
}

export type LayerVerb = "arm" | "punch" | "play" | "base" | "adjust" | "delete" | "export";

export interface LayerArguments {
  parts?: string;
  start?: number;
  end?: number;
  fade?: number;
  at?: number;
  paused?: boolean;
  speed?: number;
  take?: number;
  layer?: number;
  name?: string;
  mute?: boolean;
  weight?: number;
  place?: number;
  in_place?: boolean;
}

export interface LayersCommand {
  type: "layers";
  verb: `layers/${LayerVerb}`;
  arguments: LayerArguments;
}

/** Seconds. */
export const lengthOf = ({ layers, fps }: Stack): number =>
  Math.max(0, ...layers.map(({ last }) => last / fps));

/** Whether recording sends the puppet back to its mark: for a layer, only if the root is armed. */
export const startsOnMark = (layering: Layering | null): boolean =>
  layering?.armed.some((part) => /^(legs|root|body)$/.test(part)) ?? true;
