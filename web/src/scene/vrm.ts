import { type MToonMaterial, VRMLoaderPlugin } from "@pixiv/three-vrm";
import type { GLTF, GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { stageClock } from "./clock";
import { SpringBones } from "./spring-bones";

/** Its materials and springs alone, so that a missing bone or an odd licence hides nothing. */
export function vrmPlugin(parser: GLTFParser): VRMLoaderPlugin {
  const plugin = new VRMLoaderPlugin(parser);
  plugin.afterRoot = async (gltf) => {
    await plugin.mtoonMaterialPlugin.afterRoot(gltf);
    await plugin.springBonePlugin.afterRoot(gltf);
  };
  return plugin;
}

/** What a VRM has beyond a glTF: toon materials and spring bones. */
export class Vrm {
  private readonly materials: MToonMaterial[];
  private readonly springs: SpringBones;
  private updated = stageClock.seconds;

  constructor({ scene, userData }: GLTF) {
    this.materials = userData.vrmMToonMaterials ?? [];
    this.springs = new SpringBones(scene, userData.vrmSpringBoneManager?.joints ?? []);
    this.materials.forEach(lightAsInViewer);
  }

  /** An outline that is given in metres grows with the character. */
  magnify(factor: number): void {
    for (const material of this.materials)
      if (material.outlineWidthMode === "worldCoordinates") material.outlineWidthFactor *= factor;
  }

  /** After each pose is placed. */
  update(): void {
    const seconds = stageClock.seconds - this.updated;
    this.updated = stageClock.seconds;
    this.springs.update(seconds);
    for (const material of this.materials) material.update(seconds);
  }
}

/**
 * By one white light, from where the stage's key light is, with no shadows. Toon shading adds its
 * shade colour for every light, so under all of the stage's it would be washed out.
 */
function lightAsInViewer(material: MToonMaterial): void {
  material.toneMapped = false;
  material.fragmentShader = material.fragmentShader
    .replaceAll(/NUM_(POINT|SPOT|HEMI)_LIGHTS/g, "0")
    .replaceAll("NUM_DIR_LIGHTS", "1")
    .replaceAll("receiveShadow", "false")
    .replace("directionalLight = directionalLights[ i ];", "$& directionalLight.color = vec3(PI);");
}
