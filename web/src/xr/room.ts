import * as THREE from "three";
import type { Place, RoomState } from "../generated";
import type { Side } from "../protocol";
import { headingOf, wrapAngle } from "../scene/angles";
import type { Visitor } from "../scene/stage";

export const UP = new THREE.Vector3(0, 0, 1);
/** Where recentring puts the head, over the floor. */
export const SEAT = new THREE.Vector3(-0.4, 0, 0);
/** From WebXR's axes (right, up, back) to ours. */
export const FROM_XR = new THREE.Quaternion(0.5, -0.5, -0.5, 0.5);

const SCALES = [0.2, 20] as const;

export const positionOf = (place: Place) => new THREE.Vector3(...place.position);
export const rotationOf = (place: Place) => new THREE.Quaternion(...place.rotation);

/** The animator's room, standing on the stage. Its children are in real metres. */
export class Room extends THREE.Group implements Visitor {
  readonly camera = new THREE.PerspectiveCamera(90, 1, 0.03, 60);
  /** The headset's own space. */
  readonly tracking = new THREE.Group().add(this.camera);

  constructor() {
    super();
    this.tracking.quaternion.copy(FROM_XR);
    this.tracking.updateMatrix();
    this.add(this.tracking);
  }

  get azimuth(): number {
    return this.rotation.z + Math.PI;
  }

  /** Recentres the tracking space, so that this head is at the seat and faces forward. */
  seat(head: Place): void {
    const yaw = new THREE.Quaternion().setFromAxisAngle(UP, -headingOf(rotationOf(head)));
    this.tracking.position.sub(positionOf(head).setZ(0)).applyQuaternion(yaw).add(SEAT);
    this.tracking.quaternion.premultiply(yaw);
    this.tracking.updateMatrix();
  }

  /** Places the room so that its point `inRoom` is at the stage's point `onStage`. */
  stand(onStage: THREE.Vector3, inRoom: THREE.Vector3, heading: number, scale: number): void {
    this.rotation.z = wrapAngle(heading);
    this.scale.setScalar(THREE.MathUtils.clamp(scale, ...SCALES));
    const offset = inRoom.clone().multiply(this.scale).applyQuaternion(this.quaternion);
    this.position.subVectors(onStage, offset);
  }

  /** Drags the world from one point of the room to another, rotating and scaling it there. */
  carry(from: THREE.Vector3, to: THREE.Vector3, yaw = 0, growth = 1): void {
    this.stand(this.localToWorld(from.clone()), to, this.rotation.z - yaw, this.scale.x / growth);
  }

  /** The room's placement in the rig's world, which is the frame of `world`. */
  describe(world: THREE.Object3D, busy: Side[]): RoomState {
    return {
      position: world.worldToLocal(this.position.clone()).toArray(),
      heading: this.rotation.z,
      scale: this.scale.x / world.scale.x,
      busy,
    };
  }
}
