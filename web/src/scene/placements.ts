import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import type { Placement } from "../generated";

/** Rotates three.js's camera (looking along -z, y up) into ours (looking along x, z up). */
export const FROM_LENS = new Matrix4().makeRotationFromQuaternion(
  new Quaternion(0.5, -0.5, -0.5, 0.5),
);

export const matrixOf = ({ x, y, z, roll, pitch, heading }: Placement): Matrix4 =>
  new Matrix4().makeRotationFromEuler(new Euler(roll, pitch, heading, "ZYX")).setPosition(x, y, z);

/** The position and angles of a matrix, without its scale. */
export function placementOf(matrix: Matrix4): Placement {
  const { x, y, z } = new Vector3().setFromMatrixPosition(matrix);
  const angles = new Euler().setFromRotationMatrix(new Matrix4().extractRotation(matrix), "ZYX");
  return { x, y, z, roll: angles.x, pitch: angles.y, heading: angles.z };
}

/** The transform of a pose's first joint, which is the only one of a prop or a camera. */
export const rootOf = (joints: number[]): Matrix4 =>
  new Matrix4()
    .makeRotationFromQuaternion(new Quaternion().fromArray(joints, 3))
    .setPosition(new Vector3().fromArray(joints));
