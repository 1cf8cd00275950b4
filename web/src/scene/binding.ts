import * as THREE from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import type { Follower, Rig } from "../generated";

const ONE = new THREE.Vector3(1, 1, 1);
const WIDEST_ROLL = (2 * Math.PI) / 3;

/** A joint's present and rest transforms, in the rig's world. */
export interface PosedJoint {
  parent: number;
  position: THREE.Vector3;
  rotation: THREE.Quaternion;
  rest: { position: THREE.Vector3; rotation: THREE.Quaternion };
}

/** The rotation that takes a joint from rest to its present pose, in the rig's world. */
export const rotationFromRest = ({ rotation, rest }: PosedJoint): THREE.Quaternion =>
  rest.rotation.clone().invert().premultiply(rotation);

interface Bound extends Follower {
  object: THREE.Object3D;
  /** The point that the node rotates about, at rest. `rest` is its matrix relative to that. */
  origin: THREE.Vector3;
  rest: THREE.Matrix4;
}

/** Places a file's nodes by a rig's joints, as `formats/rig_motion.py` does for an export. */
export class Binding {
  private readonly bound = new Map<THREE.Object3D, Bound>();

  /** The joints and the model must both be at rest, in the rig's world. */
  constructor(
    rig: Rig,
    private readonly joints: readonly PosedJoint[],
    gltf: GLTF,
  ) {
    const objects = new Map<number | undefined, THREE.Object3D>();
    gltf.scene.traverse((one) => objects.set(gltf.parser.associations.get(one)?.nodes, one));
    const own = rig.mesh.nodes.map((node, joint): Follower => ({ node, joint }));
    for (const follower of [...own, ...rig.mesh.followers]) {
      const object = objects.get(follower.node);
      if (!object) continue;
      const origin = this.restingOrigin(follower, object);
      const rest = new THREE.Matrix4()
        .makeTranslation(origin)
        .invert()
        .multiply(object.matrixWorld);
      this.bound.set(object, { ...follower, object, origin, rest });
    }
  }

  nodeOf(joint: number): THREE.Object3D | undefined {
    return [...this.bound.values()].find((one) => one.joint === joint)?.object;
  }

  jointOf(object: THREE.Object3D): number | undefined {
    return this.bound.get(object)?.joint;
  }

  /** Moves the nodes to the joints' pose. `world` places the rig's world on the stage. */
  place(world: THREE.Matrix4): void {
    const rotations = this.joints.map(rotationFromRest);
    for (const bound of this.bound.values()) {
      const { object, joint, end, pivot } = bound;
      const { position, rest } = this.joints[joint];
      let [origin, fromRest] = [position, rotations[joint]];
      if (end !== undefined) {
        const bone = this.joints[end].rest.position.clone().sub(rest.position).normalize();
        if (pivot !== undefined) {
          origin = this.joints[pivot].position;
          const line = this.joints[end].position.clone().sub(position).normalize();
          fromRest = new THREE.Quaternion().setFromUnitVectors(
            bone.applyQuaternion(fromRest),
            line,
          );
          fromRest.multiply(rotations[joint]);
        } else {
          const angle =
            (bound.own ?? 0) * this.roll(rotations, joint, bone) +
            (bound.onward ?? 0) * this.roll(rotations, end, bone);
          origin = bound.origin.clone().sub(rest.position).applyQuaternion(fromRest).add(position);
          fromRest = new THREE.Quaternion().setFromAxisAngle(bone, angle).premultiply(fromRest);
        }
      }
      object.matrixWorldAutoUpdate = false;
      object.matrixWorld.compose(origin, fromRest, ONE).multiply(bound.rest).premultiply(world);
    }
  }

  /** The point that a node rotates about: its joint's position, or its own for a twist bone. */
  private restingOrigin({ joint, end, pivot }: Follower, object: THREE.Object3D): THREE.Vector3 {
    const rolls = end !== undefined && pivot === undefined;
    const origin = this.joints[pivot ?? joint].rest.position.clone();
    return rolls ? object.getWorldPosition(origin) : origin;
  }

  /**
   * A joint's roll about a bone, relative to its parent, in radians. It fades out near half a turn,
   * where the roll would flip.
   */
  private roll(rotations: THREE.Quaternion[], joint: number, bone: THREE.Vector3): number {
    const own = rotations[this.joints[joint].parent].clone().invert().multiply(rotations[joint]);
    const sine = (own.x * bone.x + own.y * bone.y + own.z * bone.z) * (own.w < 0 ? -1 : 1);
    const roll = 2 * Math.atan2(sine, Math.abs(own.w));
    const back = (WIDEST_ROLL * (Math.PI - Math.abs(roll))) / (Math.PI - WIDEST_ROLL);
    const sure = Math.min(5 * Math.hypot(sine, own.w), 1);
    return sure * Math.sign(roll) * Math.min(Math.abs(roll), back);
  }
}
