import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import type { Placement } from "../generated";

/** From three.js's camera, which looks along its -z with y up, to ours: along x, with z up. */
export const FROM_LENS = new Matrix4().makeRotationFromQuaternion(
  new Quaternion(0.5, -0.5, -0.5, 0.5),
);

export const matrixOf = ({ x, y, z, roll, pitch, heading }: Placement): Matrix4 =>
  new Matrix4().makeRotationFromEuler(new Euler(roll, pitch, heading, "ZYX")).setPosition(x, y, z);

/** Any scale is left out. */
export function placementOf(matrix: Matrix4): Placement {
  const { x, y, z } = new Vector3().setFromMatrixPosition(matrix);
  const angles = new Euler().setFromRotationMatrix(new Matrix4().extractRotation(matrix), "ZYX");
  return { x, y, z, roll: angles.x, pitch: angles.y, heading: angles.z };
}

/** Of a pose's first joint, which is all that a prop or a camera has. */
export const rootOf = (joints: number[]): Matrix4 =>
  new Matrix4()
    .makeRotationFromQuaternion(new Quaternion().fromArray(joints, 3))
    .setPosition(new Vector3().fromArray(joints));
