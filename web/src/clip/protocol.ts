import type { Services } from "../generated";

/** The seconds from which and to which a part rests. */
export type Span = [start: number, end: number];
export type Contacts = Record<string, Span[]>;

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

export type ClipSettings = Required<Services["keyframe_recorder/adjust_clip"]>;
export type ExportKind = Required<Services["keyframe_recorder/export_clip"]>["kind"];
