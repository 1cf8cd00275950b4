import * as THREE from "three";
import type { Character } from "../scene/character";
import { meshesOf } from "../scene/meshes";
import { heaviestBone } from "../scene/skin-weights";

const EITHER_SIDE = new THREE.MeshBasicMaterial({ side: THREE.DoubleSide });
const TOON_OUTPUT = /gl_FragColor = vec4\( col, diffuseColor.a \);\s*postCorrection\(\);\s*}\s*$/;

/** The strength of all tints, which is 0 while a video is saved. */
export const tintStrength = { value: 1 };

interface Piece {
  joint: number;
  shape: THREE.Mesh;
}

/**
 * Finds which joint's surface is under a ray, and tints each joint's surface. Rays hit rigid pieces
 * that move with the bones, since skinning every triangle would be too slow.
 */
export class Surface {
  private readonly pieces: Piece[] = [];
  private readonly tints: { joints: Int32Array; colours: THREE.BufferAttribute }[] = [];
  private shown = "";

  constructor(character: Character) {
    const seen = new Set<THREE.BufferGeometry>();
    const meshes = meshesOf(character.object);
    for (const mesh of meshes) {
      if (seen.has(mesh.geometry)) mesh.geometry = mesh.geometry.clone();
      seen.add(mesh.geometry);
      const skin = mesh instanceof THREE.SkinnedMesh ? mesh : undefined;
      const carriers = skin?.skeleton.bones ?? [mesh];
      const joints = carriers.map((node) => character.jointOf(node));
      const slots = Int32Array.from(
        { length: mesh.geometry.attributes.position.count },
        (_, vertex) => (skin ? heaviestBone(skin.geometry, vertex) : 0),
      );
      for (const [slot, corners] of triangles(mesh.geometry, slots)) {
        const geometry = new THREE.BufferGeometry();
        geometry.setAttribute("position", new THREE.Float32BufferAttribute(corners, 3));
        if (skin)
          geometry.applyMatrix4(skin.bindMatrix).applyMatrix4(skin.skeleton.boneInverses[slot]);
        const shape = new THREE.Mesh(geometry, EITHER_SIDE);
        shape.matrixWorld = carriers[slot].matrixWorld;
        this.pieces.push({ joint: joints[slot], shape });
      }
      const colours = new THREE.BufferAttribute(new Float32Array(3 * slots.length), 3);
      mesh.geometry.setAttribute("tint", colours);
      this.tints.push({ joints: slots.map((slot) => joints[slot]), colours });
    }
    new Set(meshes.flatMap((mesh) => mesh.material)).forEach(acceptTint);
  }

  /** The nearest of these joints' surfaces along the ray. */
  hit(
    ray: THREE.Raycaster,
    among: Set<number>,
  ): { joint: number; point: THREE.Vector3 } | undefined {
    return this.pieces
      .filter(({ joint }) => among.has(joint))
      .flatMap(({ joint, shape }) => ray.intersectObject(shape).map((hit) => ({ ...hit, joint })))
      .sort((a, b) => a.distance - b.distance)[0];
  }

  /** Tints each joint's surface. The brighter a colour is, the more of it shows. */
  tint(colours: (THREE.Color | undefined)[]): void {
    const wanted = colours.map((colour) => colour?.getHex()).join();
    if (wanted === this.shown) return;
    this.shown = wanted;
    for (const { joints, colours: attribute } of this.tints) {
      attribute.array.fill(0);
      joints.forEach((joint, vertex) => {
        colours[joint]?.toArray(attribute.array, 3 * vertex);
      });
      attribute.needsUpdate = true;
    }
  }
}

/** Groups a mesh's triangles by the bone that most of their corners follow, as coordinates. */
function triangles({ index, attributes }: THREE.BufferGeometry, slots: Int32Array) {
  const groups = new Map<number, number[]>();
  const { position } = attributes;
  for (let first = 0; first + 2 < (index ?? position).count; first += 3) {
    const corners = [first, first + 1, first + 2].map((one) => index?.getX(one) ?? one);
    const [a, b, c] = corners.map((corner) => slots[corner]);
    const slot = b === c ? b : a;
    if (!groups.has(slot)) groups.set(slot, []);
    for (const corner of corners) {
      groups.get(slot)?.push(position.getX(corner), position.getY(corner), position.getZ(corner));
    }
  }
  return groups;
}

function acceptTint(material: THREE.Material): void {
  const [compile, key] = [material.onBeforeCompile, material.customProgramCacheKey];
  const tinted = (light: string) =>
    `float strength = max(vTint.r, max(vTint.g, vTint.b));
    float shade = 0.35 + 0.8 * min(dot(${light}, vec3(0.5)), 1.0);
    ${light} = ${light} * (1.0 - strength) + vTint * shade;
    $&`;
  material.onBeforeCompile = (shader, renderer) => {
    compile.call(material, shader, renderer);
    shader.uniforms.tinting = tintStrength;
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      "attribute vec3 tint; uniform float tinting; varying vec3 vTint; void main() { vTint = tinting * tint;",
    );
    shader.fragmentShader = `varying vec3 vTint;\n${shader.fragmentShader}`
      .replace("#include <opaque_fragment>", tinted("outgoingLight"))
      .replace(TOON_OUTPUT, tinted("col"));
  };
  material.customProgramCacheKey = () => `${key.call(material)} tinted`;
  material.needsUpdate = true;
}
