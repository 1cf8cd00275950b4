import * as THREE from "three";
import { type Side, TIPS } from "../protocol";
import { COLOURS } from "../scene/colours";
import type { Reach } from "./reach";
import { rotationOf } from "./room";
import { WARNING } from "./sign";

const RADIUS = 0.005;
const ALONG = new THREE.Vector3(0, 1, 0);
// Each joint to the one before it, and then across the knuckles.
const BONES = [
  ...Array.from({ length: 24 }, (_, at) => [at + 2, TIPS.includes(at + 1) ? 1 : at + 1]),
  ...[7, 12, 17].map((knuckle) => [knuckle, knuckle + 5]),
];

/** One of the animator's own hands, or its controller, drawn where it is with no delay. */
export class Limb extends THREE.Group {
  private readonly skin = new THREE.MeshStandardMaterial({ roughness: 0.55 });
  private readonly balls = this.instances(new THREE.SphereGeometry(RADIUS, 10, 8), 26);
  private readonly rods = this.instances(
    new THREE.CylinderGeometry(0.8 * RADIUS, 0.8 * RADIUS, 1, 8, 1, true),
    BONES.length,
  );
  private readonly wand = new THREE.Group().add(
    new THREE.Mesh(
      new THREE.CylinderGeometry(0.002, 0.011, 0.06, 14)
        .rotateZ(-Math.PI / 2)
        .translate(-0.03, 0, 0),
      this.skin,
    ),
    new THREE.Mesh(
      new THREE.CapsuleGeometry(0.015, 0.06, 5, 14)
        .rotateZ(Math.PI / 2)
        .rotateY(-0.6)
        .translate(-0.088, 0, -0.018),
      new THREE.MeshStandardMaterial({ color: 0x55535f, roughness: 0.5 }),
    ),
  );
  private readonly tip = new THREE.Mesh(
    new THREE.SphereGeometry(1.15 * RADIUS, 12, 8),
    new THREE.MeshBasicMaterial({ color: 0xfff4e2 }),
  );

  constructor(private readonly side: Side) {
    super();
    this.name = `${side} limb`;
    this.add(this.balls, this.rods, this.wand, this.tip);
  }

  /** Shows the hand or the controller. `alarm` rises from 0 to 1 at the edge of tracking. */
  show(reach: Reach | undefined, alarm: number): void {
    this.visible = reach !== undefined;
    if (!reach) return;
    const { tip, joints, controller, closed } = reach;
    this.skin.color.copy(COLOURS[this.side]).lerp(new THREE.Color(WARNING), alarm);
    this.skin.emissive.copy(this.skin.color).multiplyScalar(closed ? 0.45 : 0.1);
    this.tip.position.copy(tip);
    this.wand.position.copy(tip);
    this.wand.visible = controller !== undefined;
    if (controller) this.wand.quaternion.copy(rotationOf(controller));
    const balls = (joints ?? []).slice(1).filter((joint) => !!joint);
    fill(
      this.balls,
      balls.map((joint) => new THREE.Matrix4().setPosition(joint)),
    );
    fill(
      this.rods,
      BONES.flatMap(([a, b]) => rod(joints?.[a], joints?.[b]) ?? []),
    );
  }

  private instances(shape: THREE.BufferGeometry, count: number): THREE.InstancedMesh {
    return Object.assign(new THREE.InstancedMesh(shape, this.skin, count), {
      frustumCulled: false,
    });
  }
}

function rod(from?: THREE.Vector3, to?: THREE.Vector3): THREE.Matrix4 | undefined {
  if (!from || !to) return undefined;
  const span = to.clone().sub(from);
  const scale = new THREE.Vector3(1, span.length(), 1);
  const rotation = new THREE.Quaternion().setFromUnitVectors(ALONG, span.normalize());
  return new THREE.Matrix4().compose(from.clone().lerp(to, 0.5), rotation, scale);
}

function fill(mesh: THREE.InstancedMesh, places: THREE.Matrix4[]): void {
  for (const [index, place] of places.entries()) mesh.setMatrixAt(index, place);
  mesh.count = places.length;
  mesh.instanceMatrix.needsUpdate = true;
}
