import * as THREE from "three";

export function meshesOf(root: THREE.Object3D): THREE.Mesh[] {
  return root.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
}

/** Frees all that the graphics card holds for the meshes and lines under `root`. */
export function dispose(root: THREE.Object3D): void {
  root.traverse((object) => {
    if (!(object instanceof THREE.Mesh || object instanceof THREE.Line)) return;
    if (object instanceof THREE.SkinnedMesh) object.skeleton.dispose(); // its bones are a texture
    object.geometry.dispose();
    [object.material, object.customDepthMaterial ?? []].flat().forEach(disposeMaterial);
  });
}

function disposeMaterial(material: THREE.Material): void {
  const uniforms = material instanceof THREE.ShaderMaterial ? Object.values(material.uniforms) : [];
  for (const value of [...Object.values(material), ...uniforms.map((one) => one.value)])
    if (value instanceof THREE.Texture) value.dispose();
  material.dispose();
}
