import * as THREE from "three";

const THICKEST = 0.022; // of the character's height

/** A mesh for the bone between two points, to show a character that has no mesh of its own. */
export function bone(from: THREE.Vector3, to: THREE.Vector3, height: number): THREE.Mesh {
  const along = to.clone().sub(from);
  const length = along.length();
  const girth = Math.min(0.13 * length, THICKEST * height);
  const outline = [
    new THREE.Vector2(0, 0),
    new THREE.Vector2(girth, 0.18 * length),
    new THREE.Vector2(0, length),
  ];
  const paint = new THREE.MeshStandardMaterial({ color: 0xe6d3b3, flatShading: true });
  const mesh = new THREE.Mesh(new THREE.LatheGeometry(outline, 4), paint);
  mesh.add(new THREE.Mesh(new THREE.IcosahedronGeometry(0.6 * girth, 1), paint));
  mesh.position.copy(from);
  mesh.quaternion.setFromUnitVectors(new THREE.Vector3(0, 1, 0), along.normalize());
  return mesh;
}
