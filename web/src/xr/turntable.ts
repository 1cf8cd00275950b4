import * as THREE from "three";
import type { Handle } from "./grips";
import type { Room } from "./room";
import { ACCENT } from "./sign";

const RADIUS = 0.52; // on the stage
const LEASH = 0.3; // how far from its middle the hips go before it follows
const GRASP = 0.035; // real metres from its rim
const NOTCHES = 48;
const WOOD = 0x8a7150;

/** The disc under the character. Dragging its rim rotates the view, and changes no key. */
export class Turntable extends THREE.Group implements Handle {
  private readonly brass = new THREE.MeshStandardMaterial({ color: WOOD, roughness: 0.45 });

  constructor(private readonly room: Room) {
    super();
    this.name = "Turntable";
    const disc = new THREE.Mesh(
      new THREE.CylinderGeometry(RADIUS, RADIUS, 0.04, 64).rotateX(Math.PI / 2),
      new THREE.MeshLambertMaterial({ color: 0x4a4446 }),
    );
    disc.position.z = -0.02;
    disc.receiveShadow = true;
    const rim = new THREE.Mesh(new THREE.TorusGeometry(RADIUS, 0.014, 8, 64), this.brass);
    const notch = new THREE.BoxGeometry(0.04, 0.012, 0.034).translate(RADIUS, 0, 0);
    const notches = new THREE.InstancedMesh(notch, this.brass, NOTCHES);
    for (let index = 0; index < NOTCHES; index++) {
      notches.setMatrixAt(
        index,
        new THREE.Matrix4().makeRotationZ((2 * Math.PI * index) / NOTCHES),
      );
    }
    rim.position.z = notches.position.z = -0.012;
    this.add(disc, rim, notches);
  }

  follow(hips: THREE.Vector3): void {
    const under = hips.clone().setZ(0);
    this.position.sub(under).clampLength(0, LEASH).add(under);
  }

  /** Rotates the world by an angle in radians, anticlockwise from above. */
  turn(angle: number): void {
    this.room.carry(this.middle, this.middle, angle);
  }

  within(point: THREE.Vector3): boolean {
    const { x, y, z } = point.clone().sub(this.middle);
    const radius = RADIUS / this.room.scale.x;
    // On a tiny character, the rim must leave the feet to be grabbed.
    return Math.hypot(Math.hypot(x, y) - radius, z) < Math.min(GRASP, radius / 3);
  }

  drag(from: THREE.Vector3, to: THREE.Vector3): void {
    const [a, b] = [from, to].map((point) => point.clone().sub(this.middle));
    this.turn(Math.atan2(b.y, b.x) - Math.atan2(a.y, a.x));
  }

  light(lit: boolean): void {
    this.brass.emissive.set(lit ? ACCENT : 0).multiplyScalar(0.6);
  }

  private get middle(): THREE.Vector3 {
    return this.room.worldToLocal(this.position.clone());
  }
}
