export const FPS = 24;
export const MOST_HANDLES = 8;

export type Layer = "fixed" | "handle" | "region" | "stiffness";
export type Arguments = Record<string, string | number | boolean>;
