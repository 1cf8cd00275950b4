import { MeshLambertMaterial } from "three";

/** A ghost's paint. Pushed back a little, so that where the two agree the character alone is seen. */
export function mist(color: number, emissive: number, opacity: number): MeshLambertMaterial {
  const behind = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 4 };
  return new MeshLambertMaterial({ color, emissive, opacity, transparent: true, ...behind });
}
