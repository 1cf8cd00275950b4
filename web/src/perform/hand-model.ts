import * as THREE from "three";
import { type Hand, type Side, TIPS } from "../protocol";
import { COLOURS, fingerColour } from "../scene/colours";

const SCALE = 1.8; // times life size
const FINGER_RADIUS = 0.0075 * SCALE;
const UP = new THREE.Vector3(0, 1, 0);
const BALL = new THREE.SphereGeometry(1, 14, 10);
const ROD = new THREE.CylinderGeometry(FINGER_RADIUS * 0.8, FINGER_RADIUS * 0.8, 1, 10, 1, true);

/** One of the performer's hands, drawn from whichever joints its tracker gives. */
export class HandModel extends THREE.Group {
  private readonly skin: THREE.MeshStandardMaterial;
  private readonly palm: THREE.Mesh;
  private readonly points: THREE.Mesh<THREE.SphereGeometry, THREE.MeshStandardMaterial>[];
  private readonly bones: THREE.Mesh[];

  constructor(private readonly side: Side) {
    super();
    this.skin = new THREE.MeshStandardMaterial({ color: COLOURS[side], roughness: 0.5 });
    this.palm = new THREE.Mesh(BALL.clone().translate(-0.2, 0, 0), this.skin);
    this.palm.scale.set(0.048, 0.041, 0.012).multiplyScalar(SCALE);
    this.points = Array.from({ length: 26 }, (_, joint) => {
      const isTip = TIPS.includes(joint);
      const point = new THREE.Mesh(BALL, isTip ? this.skin.clone() : this.skin);
      point.scale.setScalar(FINGER_RADIUS * (isTip ? 1.3 : 0.9));
      return point;
    });
    this.bones = this.points.map(() => new THREE.Mesh(ROD, this.skin));
    this.add(this.palm, ...this.points, ...this.bones);
  }

  show(hand: Hand): void {
    const inControl = hand.settled >= 1 && !hand.withdrawing;
    this.skin.color
      .copy(COLOURS[this.side])
      .multiplyScalar(inControl ? 0.7 : 0.1 + 0.2 * hand.settled);
    this.palm.quaternion.fromArray(hand.rotation);
    const palm = new THREE.Vector3().fromArray(hand.joints[0] as number[]);
    let previous = new THREE.Vector3();
    hand.joints.forEach((joint, index) => {
      const [point, bone] = [this.points[index], this.bones[index]];
      const insidePalm = index < 2 || (TIPS.includes(index - 1) && index > 5);
      point.visible = bone.visible = joint[0] !== null && !insidePalm;
      if (point.visible) {
        point.position
          .fromArray(joint as number[])
          .sub(palm)
          .multiplyScalar(SCALE);
        const span = point.position.clone().sub(previous);
        bone.position.copy(previous).addScaledVector(span, 0.5);
        bone.scale.y = span.length();
        bone.quaternion.setFromUnitVectors(UP, span.normalize());
        previous = point.position;
      }
      const finger = TIPS.indexOf(index);
      if (finger < 0) return;
      previous = new THREE.Vector3();
      point.material.color.copy(fingerColour(this.side, hand.flexion[finger]));
      point.material.emissive.copy(point.material.color).multiplyScalar(inControl ? 0.45 : 0);
    });
  }

  /** Where a joint is on the stage. */
  anchor(joint: number): THREE.Vector3 {
    const point = this.points[joint];
    return (point?.visible ? point : this).getWorldPosition(new THREE.Vector3());
  }
}
