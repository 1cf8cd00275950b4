import * as THREE from "three";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { hipsOf, type Pose, type Rig } from "../protocol";
import { bone } from "./bones";
import { SHOWN_HEIGHT } from "./stage";

const ONE = new THREE.Vector3(1, 1, 1);
const loader = new GLTFLoader().setDRACOLoader(new DRACOLoader().setDecoderPath("/static/draco/"));

interface Joint {
  parent: number;
  position: THREE.Vector3;
  rotation: THREE.Quaternion;
  rest: { position: THREE.Vector3; rotation: THREE.Quaternion };
  node?: THREE.Object3D;
  /** From the rig's joint to the file's node, which keeps its own scale. */
  offset: THREE.Matrix4;
  /** Where a string is tied, in the joint's frame. */
  tie: THREE.Vector3;
}

/** The skinned model, moved by poses of its rig. `object` holds the graph's world, in its units. */
export class Character {
  readonly object = new THREE.Group();
  rig?: Rig;
  /** As last shown, in the rig's world. */
  joints: readonly Joint[] = [];
  private loading?: Rig;

  /** With a `paint`, it has that in place of its own materials, and casts no shadow. */
  constructor(private readonly paint?: THREE.Material) {}

  /** False if it is shown already, or another was asked for in the meantime. */
  async load(rig: Rig, address: string): Promise<boolean> {
    if (rig.id === this.loading?.id) return false;
    this.loading = rig;
    const response = await fetch(address);
    if (!response.ok) throw new Error(await response.text());
    const gltf = await loader.parseAsync(await response.arrayBuffer(), "");
    if (this.loading !== rig) return false;

    const model = new THREE.Group().add(gltf.scene);
    model.applyMatrix4(new THREE.Matrix4().fromArray(rig.mesh.placement.flat()).transpose());
    model.updateMatrixWorld(true);
    this.joints = restingJoints(rig, gltf);
    const height = statureOf(rig);
    if (!meshesOf(model).length) addBones(rig, this.joints, height);
    for (const mesh of meshesOf(model)) {
      mesh.castShadow = mesh.receiveShadow = !this.paint;
      mesh.material = this.paint ?? mesh.material;
      mesh.frustumCulled = false; // its bounds are those of the rest pose
    }
    this.rig = rig;
    dispose(this.object);
    this.object.clear().add(model);
    this.object.scale.setScalar(SHOWN_HEIGHT / height);
    return true;
  }

  dispose(): void {
    dispose(this.object);
  }

  show(pose?: Pose): void {
    if (!pose || pose.rig !== this.rig?.id) return;
    this.object.updateWorldMatrix(true, false);
    this.joints.forEach(({ parent, position, rotation, node, offset }, index) => {
      position.fromArray(pose.joints, 7 * index);
      rotation.fromArray(pose.joints, 7 * index + 3);
      if (parent >= 0) rotation.premultiply(this.joints[parent].rotation);
      if (!node) return;
      node.matrixWorldAutoUpdate = false;
      node.matrixWorld.compose(position, rotation, ONE).multiply(offset);
      node.matrixWorld.premultiply(this.object.matrixWorld);
    });
  }

  /** Where a joint is, on the stage. */
  place(index: number): THREE.Vector3 | undefined {
    const joint = this.joints[index];
    return joint && this.object.localToWorld(joint.position.clone());
  }

  /** Where a joint's string is tied, on the stage. */
  anchor(index: number): THREE.Vector3 | undefined {
    const joint = this.joints[index];
    if (!joint) return undefined;
    const point = joint.tie.clone().applyQuaternion(joint.rotation).add(joint.position);
    return this.object.localToWorld(point);
  }
}

/** Its height; or for a long body, the height that takes as much room. As `Rig.stature`. */
function statureOf({ bulk, problem }: Rig): number {
  const { centre, half } = problem ? bulk.trunk : bulk.head;
  return Math.max(centre[2] + half[2], problem ? 1.4 * Math.max(half[0], half[1]) : 0);
}

function restingJoints(rig: Rig, gltf: GLTF): Joint[] {
  const nodes = new Map<number | undefined, THREE.Object3D>();
  gltf.scene.traverse((object) => nodes.set(gltf.parser.associations.get(object)?.nodes, object));
  const joints: Joint[] = [];
  rig.joints.forEach(({ parent, role, translation, rotation: local }, index) => {
    const position = new THREE.Vector3(...translation);
    const rotation = new THREE.Quaternion(...local);
    if (parent >= 0) {
      position.applyQuaternion(joints[parent].rotation).add(joints[parent].position);
      rotation.premultiply(joints[parent].rotation);
    }
    const node = nodes.get(rig.mesh.nodes[index]);
    const offset = new THREE.Matrix4().compose(position, rotation, ONE).invert();
    const { centre, half } = rig.bulk.head;
    const crown = new THREE.Vector3(centre[0], centre[1], centre[2] + half[2]);
    const tie = role === "head" && !rig.problem ? crown.applyMatrix4(offset) : new THREE.Vector3();
    if (node) offset.multiply(node.matrixWorld);
    const rest = { position: position.clone(), rotation: rotation.clone() };
    joints.push({ parent, position, rotation, rest, node, offset, tie });
  });
  return joints;
}

/** From the hips down, since what lies above them stays behind when the character travels. */
function addBones(rig: Rig, joints: readonly Joint[], height: number): void {
  const body = new Set([hipsOf(rig)]);
  joints.forEach(({ parent, position }, index) => {
    if (!body.has(parent)) return;
    body.add(index);
    const from = joints[parent];
    if (!position.equals(from.position)) from.node?.attach(bone(from.position, position, height));
  });
  if (body.size > 1) return;
  const { node, position } = joints[[...body][0]];
  node?.attach(bone(position, position.clone().setZ(position.z + height / 2), height));
}

export function meshesOf(root: THREE.Object3D): THREE.Mesh[] {
  return root.getObjectsByProperty("isMesh", true) as THREE.Mesh[];
}

function dispose(root: THREE.Object3D): void {
  for (const mesh of meshesOf(root)) {
    mesh.geometry.dispose();
    for (const material of [mesh.material].flat()) {
      for (const value of Object.values(material))
        if (value instanceof THREE.Texture) value.dispose();
      material.dispose();
    }
  }
}
