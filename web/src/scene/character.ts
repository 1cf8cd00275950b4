import * as THREE from "three";
import type { Rig } from "../generated";
import { hipsOf, type Pose } from "../protocol";
import { Binding, type PosedJoint, rotationFromRest } from "./binding";
import { bone } from "./bones";
import { dispose, meshesOf } from "./meshes";
import { fetchModel } from "./model";
import { Morphs } from "./morphs";
import { enableAllWeights } from "./skin-weights";
import { SHOWN_HEIGHT } from "./stage";
import type { Vrm } from "./vrm";

const ONE = new THREE.Vector3(1, 1, 1);

interface Joint extends PosedJoint {
  /** Where a string is tied, in the joint's frame. */
  tie: THREE.Vector3;
}

/** A skinned model that shows poses of its rig. `object` is the rig's world, in the rig's units. */
export class Character {
  readonly object = new THREE.Group();
  rig?: Rig;
  /** The joints as they were last shown, in the rig's world. */
  joints: readonly Joint[] = [];
  private loading?: Rig;
  private binding?: Binding;
  private morphs?: Morphs;
  private vrm?: Vrm;

  /** With a `paint`, the model has that material in place of its own, and casts no shadow. */
  constructor(private readonly paint?: THREE.Material) {}

  /**
   * Loads a rig's model. Gives false if that rig is loaded already, or a later call overtook it.
   */
  async load(rig: Rig, address: string): Promise<boolean> {
    if (rig.id === this.loading?.id) return false;
    this.loading = rig;
    const { gltf, vrm } = await fetchModel(address).catch((error) => {
      if (this.loading === rig) this.loading = this.rig; // so that it can be tried again
      throw error;
    });
    if (this.loading !== rig) return false;

    const model = placedModel(rig, gltf.scene);
    this.joints = restingJoints(rig);
    this.binding = new Binding(rig, this.joints, gltf);
    this.morphs = rig.mesh.face ? new Morphs(rig.mesh.face, gltf) : undefined;
    const height = statureOf(rig);
    if (!meshesOf(model).length) addBones(rig, this.joints, this.binding, height);
    for (const mesh of meshesOf(model)) {
      mesh.castShadow = mesh.receiveShadow = !this.paint;
      mesh.material = this.paint ?? mesh.material;
      mesh.frustumCulled = false; // its bounds are those of the rest pose
    }
    enableAllWeights(meshesOf(model));
    vrm?.magnify(SHOWN_HEIGHT / height);
    [this.rig, this.vrm] = [rig, vrm];
    dispose(this.object);
    this.object.clear().add(model);
    this.object.scale.setScalar(SHOWN_HEIGHT / height);
    return true;
  }

  /** The character's height on the stage. */
  get height(): number {
    return this.rig ? statureOf(this.rig) * this.object.matrixWorld.getMaxScaleOnAxis() : 0;
  }

  dispose(): void {
    dispose(this.object);
  }

  show(pose?: Pose): void {
    if (!pose || pose.rig !== this.rig?.id) return;
    this.object.updateWorldMatrix(true, false);
    this.joints.forEach(({ parent, position, rotation }, index) => {
      position.fromArray(pose.joints, 7 * index);
      rotation.fromArray(pose.joints, 7 * index + 3);
      if (parent >= 0) rotation.premultiply(this.joints[parent].rotation);
    });
    this.binding?.place(this.object.matrixWorld);
    this.morphs?.show(pose.face);
    this.vrm?.update();
  }

  /** The joint that moves a node of the model, or -1. */
  jointOf(node: THREE.Object3D | null): number {
    return node ? (this.binding?.jointOf(node) ?? this.jointOf(node.parent)) : -1;
  }

  /** Where a joint is, on the stage. */
  place(index: number): THREE.Vector3 | undefined {
    const joint = this.joints[index];
    return joint && this.object.localToWorld(joint.position.clone());
  }

  /** The centre of the head on the stage, and the head's height. */
  portrait(): [THREE.Vector3, number] {
    const { centre = [0, 0, 0], half = [0, 0, 0] } = this.rig?.bulk.head ?? {};
    const middle = new THREE.Vector3(...centre);
    const head = this.joints[this.rig?.joints.findIndex(({ role }) => role === "head") ?? -1];
    if (head) {
      const fromRest = rotationFromRest(head);
      middle.sub(head.rest.position).applyQuaternion(fromRest).add(head.position);
    }
    return [this.object.localToWorld(middle), 2 * half[2] * this.object.scale.z];
  }

  /** Where a joint's string is tied, on the stage. */
  anchor(index: number): THREE.Vector3 | undefined {
    const joint = this.joints[index];
    if (!joint) return undefined;
    const point = joint.tie.clone().applyQuaternion(joint.rotation).add(joint.position);
    return this.object.localToWorld(point);
  }
}

/** Wraps a file's scene in the transform that puts it in the rig's world. */
export function placedModel({ mesh }: Rig, scene: THREE.Object3D): THREE.Object3D {
  const model = new THREE.Group().add(scene);
  model.applyMatrix4(new THREE.Matrix4().fromArray(mesh.placement.flat()).transpose());
  model.updateMatrixWorld(true);
  return model;
}

/** The height that a rig is scaled by, as in `Rig.stature`. A long body counts as taller. */
function statureOf({ bulk, problem }: Rig): number {
  const { centre, half } = problem ? bulk.trunk : bulk.head;
  return Math.max(centre[2] + half[2], problem ? 1.4 * Math.max(half[0], half[1]) : 0);
}

function restingJoints(rig: Rig): Joint[] {
  const joints: Joint[] = [];
  rig.joints.forEach(({ parent, role, translation, rotation: local }) => {
    const position = new THREE.Vector3(...translation);
    const rotation = new THREE.Quaternion(...local);
    if (parent >= 0) {
      position.applyQuaternion(joints[parent].rotation).add(joints[parent].position);
      rotation.premultiply(joints[parent].rotation);
    }
    const offset = new THREE.Matrix4().compose(position, rotation, ONE).invert();
    const { centre, half } = rig.bulk.head;
    const crown = new THREE.Vector3(centre[0], centre[1], centre[2] + half[2]);
    const tie = role === "head" && !rig.problem ? crown.applyMatrix4(offset) : new THREE.Vector3();
    const rest = { position: position.clone(), rotation: rotation.clone() };
    joints.push({ parent, position, rotation, rest, tie });
  });
  return joints;
}

/** Adds bones from the hips down. Joints above the hips stay behind when a character travels. */
function addBones(rig: Rig, joints: readonly Joint[], binding: Binding, height: number): void {
  const body = new Set([hipsOf(rig)]);
  const add = (joint: number, end: THREE.Vector3) =>
    binding.nodeOf(joint)?.attach(bone(joints[joint].position, end, height));
  joints.forEach(({ parent, position }, index) => {
    if (!body.has(parent)) return;
    body.add(index);
    if (!position.equals(joints[parent].position)) add(parent, position);
  });
  if (body.size > 1) return;
  const { position } = joints[hipsOf(rig)];
  add(hipsOf(rig), position.clone().setZ(position.z + height / 2));
}
