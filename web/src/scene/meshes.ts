import * as THREE from "three";

export function meshesOf(root: THREE.Object3D): THREE.Mesh[] {
  return root.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
}

export function dispose(root: THREE.Object3D): void {
  for (const mesh of meshesOf(root)) {
    mesh.geometry.dispose();
    for (const material of [mesh.material].flat()) {
      const uniforms = material instanceof THREE.ShaderMaterial ? material.uniforms : {};
      for (const value of [
        ...Object.values(material),
        ...Object.values(uniforms).map((one) => one.value),
      ])
        if (value instanceof THREE.Texture) value.dispose();
      material.dispose();
    }
  }
}
