// The `clip` topic, and the arguments of the services that change it.

/** The seconds from which and to which a part rests. */
export type Span = [start: number, end: number];
export type Contacts = Record<string, Span[]>;

export interface ClipSettings {
  clip: string;
  units: string;
  up: string;
  t_pose: string;
  root: string;
  /** Those that override, as JSON. */
  contacts: string;
  tolerance: number;
  method: string;
  curves: string;
  format: string;
  fps: number;
}

export interface ClipReport {
  clip: string | null;
  frames: number;
  fps: number;
  units: string;
  up: string;
  t_pose: string | null;
  root?: string;
  notes: string[];
  warning?: string;
  method: string;
  keys: number;
  key_times: number[];
  tolerance_mm: number;
  worst_error_mm: number;
  worst_joint: string;
  worst_time: number;
  foot_slide_before_mm?: number;
  foot_slide_after_mm?: number;
}

export interface ClipResult {
  name: string;
  rig: number;
  clips: string[];
  duration: number;
  report: ClipReport;
  curve: number[];
  contacts: Contacts;
  /** Each joint's weight, by curve and control point. */
  line_of_action: number[][][];
}

export interface OpenClip {
  state: "closed" | "working" | "ready";
  revision: number;
  share: number;
  problem: string;
  take: number | null;
  settings: ClipSettings;
  result: ClipResult | null;
}

export type ExportKind = "keys" | "picture" | "contacts";

export type ClipCommand =
  | { verb: "open_clip"; arguments: { take: number } }
  | { verb: "adjust_clip"; arguments: Partial<ClipSettings> }
  | { verb: "play_clip"; arguments: { at?: number; paused: boolean } }
  | { verb: "export_clip"; arguments: { kind: ExportKind; name?: string; only?: boolean } };
