import { type MToonMaterial, VRMLoaderPlugin } from "@pixiv/three-vrm";
import type { GLTF, GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { stageClock } from "./clock";
import { SpringBones } from "./spring-bones";

/** Loads only a VRM's materials and springs, so that a missing bone or odd licence is no error. */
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

  /** Scales the outlines that are given in metres, to match the character's scale on the stage. */
  magnify(factor: number): void {
    for (const material of this.materials)
      if (material.outlineWidthMode === "worldCoordinates") material.outlineWidthFactor *= factor;
  }

  /** Advances the springs and the materials. Call it after each pose is shown. */
  update(): void {
    const seconds = stageClock.seconds - this.updated;
    this.updated = stageClock.seconds;
    this.springs.update(seconds);
    for (const material of this.materials) material.update(seconds);
  }
}

/**
 * Lights a toon material with one white light, from the key light's direction, and no shadows. Toon
 * shading adds its shade colour for every light, so the stage's lights would wash it out.
 */
function lightAsInViewer(material: MToonMaterial): void {
  material.toneMapped = false;
  material.fragmentShader = material.fragmentShader
    .replaceAll(/NUM_(POINT|SPOT|HEMI)_LIGHTS/g, "0")
    .replaceAll("NUM_DIR_LIGHTS", "1")
    .replaceAll("receiveShadow", "false")
    .replace("directionalLight = directionalLights[ i ];", "$& directionalLight.color = vec3(PI);");
}
