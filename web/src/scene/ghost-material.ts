import { MeshLambertMaterial } from "three";

/** A ghost's translucent material. It is pushed back, so that the character wins any overlap. */
export function ghostMaterial(
  color: number,
  emissive: number,
  opacity: number,
): MeshLambertMaterial {
  const behind = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 };
  return new MeshLambertMaterial({ color, emissive, opacity, transparent: true, ...behind });
}
