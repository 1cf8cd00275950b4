import { BufferGeometry, Vector3 } from "three";

/** Line segments that outline a field of view: from the origin to a square at x = 1, 2 wide. */
export function frustumOutline(): BufferGeometry {
  const corners = [
    [1, 1],
    [1, -1],
    [-1, -1],
    [-1, 1],
  ].map(([y, z]) => new Vector3(1, y, z));
  const ends = corners.flatMap((one, at) => [new Vector3(), one, one, corners[(at + 1) % 4]]);
  return new BufferGeometry().setFromPoints(ends);
}
