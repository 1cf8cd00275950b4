import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { Channels } from "../protocol";
import { frustumOutline } from "../scene/frustum";
import { positionOf, rotationOf, UP } from "./room";
import { ACCENT } from "./sign";

const [SIGHT, SPREAD] = [0.45, 0.17];

/** Shows the animator's headset to others. It keeps one size, whatever the room's scale. */
export class HeadMarker extends THREE.Group {
  constructor() {
    super();
    this.name = "Animator";
    const paint = new THREE.MeshStandardMaterial({ color: 0xd9d6e2, roughness: 0.5 });
    const visor = new THREE.Mesh(new RoundedBoxGeometry(0.08, 0.18, 0.095, 3, 0.028), paint);
    const strap = new THREE.Mesh(new THREE.TorusGeometry(0.078, 0.009, 8, 32), paint);
    strap.position.x = -0.075;
    const sight = new THREE.LineSegments(
      frustumOutline().scale(SIGHT, SPREAD, 0.7 * SPREAD),
      new THREE.LineBasicMaterial({ color: ACCENT, transparent: true, opacity: 0.6 }),
    );
    this.add(visor, strap, sight);
  }

  /** Places the marker. `world` is the object whose frame is the rig's world. */
  show({ head, room }: Partial<Channels>, world: THREE.Object3D): void {
    this.visible = !!head;
    if (!head) return;
    const rotation = new THREE.Quaternion().setFromAxisAngle(UP, room?.heading ?? 0);
    const offset = positionOf(head)
      .applyQuaternion(rotation)
      .multiplyScalar(room?.scale ?? 1);
    world.localToWorld(this.position.fromArray(room?.position ?? [0, 0, 0]).add(offset));
    this.quaternion.multiplyQuaternions(rotation, rotationOf(head));
  }
}
