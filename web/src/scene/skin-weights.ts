// three.js skins a vertex with four bones. glTF gives more in further sets of four.
import * as THREE from "three";

const SETS = [1, 2, 3]; // all that fit among a shader's sixteen attributes

const forSets = (line: (set: number) => string) =>
  SETS.map((set) => `\n#ifdef WEIGHTS_${set}\n${line(set)}\n#endif\n`).join("");

// The loader scales the first four weights to a sum of one, so they share what the others leave.
const chunks = THREE.ShaderChunk;
chunks.skinning_pars_vertex += `
#if defined(USE_SKINNING) && defined(WEIGHTS_1)
  ${forSets((set) => `attribute vec4 joints_${set};\nattribute vec4 weights_${set};`)}
  void addBones(vec4 joints, vec4 weights, inout mat4 sum, inout float left) {
    for (int i = 0; i < 4; i++) sum += weights[i] * getBoneMatrix(joints[i]);
    left -= dot(weights, vec4(1.0));
  }
#endif
`;
chunks.skinbase_vertex += `
#if defined(USE_SKINNING) && defined(WEIGHTS_1)
  mat4 moreBones = mat4(0.0);
  float leftOver = 1.0;
  ${forSets((set) => `addBones(joints_${set}, weights_${set}, moreBones, leftOver);`)}
  ${[..."XYZW"].map((one) => `boneMat${one} = leftOver * boneMat${one} + moreBones;`).join("\n")}
#endif
`;

/**
 * Enables skinning with more than four bones. Meshes may share materials, so each is given as many
 * sets of weights as the mesh that has the most.
 */
export function enableAllWeights(meshes: THREE.Mesh[]): void {
  const skinned = meshes.filter((mesh) => mesh instanceof THREE.SkinnedMesh);
  const sets = SETS.filter((set) =>
    skinned.some((one) => one.geometry.hasAttribute(`weights_${set}`)),
  );
  for (const mesh of skinned) {
    const { geometry } = mesh;
    for (const name of sets.flatMap((set) => [`joints_${set}`, `weights_${set}`])) {
      const size = 4 * geometry.attributes.position.count;
      if (!geometry.hasAttribute(name))
        geometry.setAttribute(name, new THREE.Uint8BufferAttribute(size, 4));
    }
    if (sets.length) mesh.customDepthMaterial = new THREE.MeshDepthMaterial();
    for (const material of [mesh.material, mesh.customDepthMaterial ?? []].flat()) {
      const defines = { ...material.defines };
      for (const set of SETS) delete defines[`WEIGHTS_${set}`]; // a ghost keeps its material
      for (const set of sets) defines[`WEIGHTS_${set}`] = 1;
      Object.assign(material, { defines, needsUpdate: true });
    }
  }
}

/** The index, in its skin, of the bone with the greatest weight on a vertex. */
export function heaviestBone({ attributes }: THREE.BufferGeometry, vertex: number): number {
  const four = (name: string) =>
    [0, 1, 2, 3].map((at) => attributes[name].getComponent(vertex, at));
  const sets = SETS.filter((set) => `weights_${set}` in attributes);
  const more = sets.flatMap((set) => four(`weights_${set}`));
  const left = more.reduce((rest, weight) => rest - weight, 1);
  const weights = [...four("skinWeight").map((weight) => left * weight), ...more];
  const bones = [...four("skinIndex"), ...sets.flatMap((set) => four(`joints_${set}`))];
  return bones[weights.indexOf(Math.max(...weights))];
}
