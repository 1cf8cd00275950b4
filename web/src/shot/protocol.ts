// The other half of hand_puppet_nodes/studio/shot_protocol.py.

export interface AudioTrack {
  /** Empty if the project has none. */
  name: string;
  id: number;
  /** Seconds into the shot at which it begins. */
  offset: number;
  volume: number;
  /** Seconds into the shot at which what is on the stage starts. */
  lead: number;
}

export interface Seam {
  blend: number;
  find: boolean;
}

export type ShotCommand = { type: "shot" } & (
  | { verb: "join"; arguments: Seam & { takes: string } }
  | { verb: "cycle"; arguments: Seam & { take: number; in_place: boolean; shortest: number } }
  | { verb: "adjust_audio"; arguments: { offset?: number; volume?: number } }
  | { verb: "sample"; arguments: { fps: number } }
  | { verb: "use_mesh" | "delete_mesh"; arguments: { mesh: string } }
);
