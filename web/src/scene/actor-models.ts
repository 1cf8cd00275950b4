// The 3D model of each kind of actor.

import * as THREE from "three";
import type { Connection } from "../connection";
import type { Actor, Pose, Rig } from "../generated";
import { fetchOk } from "../http";
import { Character, placedModel } from "./character";
import { frustumOutline } from "./frustum";
import { dispose, meshesOf } from "./meshes";
import { fetchModel } from "./model";
import { rootOf } from "./placements";

export type ActorPose = Pose & { field_of_view?: number };

/** An actor's model on the stage. Its poses are in the frame of `object`. */
export interface ActorModel {
  object: THREE.Object3D;
  show(pose: ActorPose | undefined, actor: Actor, aspect: number): void;
  dispose(): void;
}

export async function modelOf(
  { kind, rig: id }: Actor,
  connection: Connection,
): Promise<ActorModel> {
  if (kind === "camera") return new CameraModel();
  const address = (part: string) => connection.route(`/actor/${part}`, { rig: `${id}` });
  const rig: Rig = await (await fetchOk(address("rig"))).json();
  if (kind === "prop") {
    const { gltf } = await fetchModel(address("model"));
    return new RigidModel(placedModel(rig, gltf.scene));
  }
  const character = new Character();
  await character.load(rig, address("model"));
  character.object.scale.setScalar(1); // its true size
  return character;
}

class RigidModel implements ActorModel {
  readonly object = new THREE.Group();
  protected readonly root = new THREE.Group();

  constructor(model: THREE.Object3D) {
    this.object.add(this.root.add(model));
    for (const mesh of meshesOf(model)) mesh.castShadow = mesh.receiveShadow = true;
  }

  show(pose: ActorPose | undefined, { scale }: Actor, _aspect: number): void {
    if (pose)
      rootOf(pose.joints).decompose(this.root.position, this.root.quaternion, this.root.scale);
    this.root.scale.setScalar(scale);
  }

  dispose(): void {
    dispose(this.object);
  }
}

const SIGHT = 0.4; // metres: the length of the lines that show a camera's view

class CameraModel extends RigidModel {
  private readonly sight: THREE.LineSegments;

  constructor() {
    const body = new THREE.BoxGeometry(0.16, 0.08, 0.1).translate(-0.08, 0, 0);
    super(new THREE.Mesh(body, new THREE.MeshStandardMaterial({ color: 0x8d8a99 })));
    this.sight = new THREE.LineSegments(
      frustumOutline(),
      new THREE.LineBasicMaterial({ color: 0xf0b45f }),
    );
    this.root.add(this.sight);
  }

  override show(pose: ActorPose | undefined, actor: Actor, aspect: number): void {
    super.show(pose, actor, aspect);
    const half = SIGHT * Math.tan((pose?.field_of_view || actor.field_of_view) / 2);
    this.sight.scale.set(SIGHT, half * aspect, half);
  }
}
