import { type Quaternion, Vector3 } from "three";

/** The same angle, between -π and π. */
export const wrapAngle = (angle: number): number => Math.atan2(Math.sin(angle), Math.cos(angle));

/** A rotation's heading in radians. It is read from the left axis, which stays level in a bow. */
export function headingOf(rotation: Quaternion): number {
  const left = new Vector3(0, 1, 0).applyQuaternion(rotation);
  return Math.atan2(-left.x, left.y);
}
