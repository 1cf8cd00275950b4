import { Quaternion, Vector3 } from "three";
import type { Rig } from "../generated";
import { rotationFromRest } from "../scene/binding";
import type { Character } from "../scene/character";
import { movingJoints } from "../timeline/parts";
import { capitalised, inWords } from "../ui/words";

const MAIN = /^(hips|spine|chest|upperChest|neck|head)$|(Shoulder|Arm|Hand|Leg|Foot)$/;
const NEXT: Record<string, string> = {
  UpperArm: "LowerArm",
  LowerArm: "Hand",
  UpperLeg: "LowerLeg",
  LowerLeg: "Foot",
};
export const AXES = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

/** A character's joints, as the parts that an animator knows. */
export class Parts {
  readonly hips: number;
  /** The joints that can be posed: the hips and all below them. */
  readonly all: Set<number>;

  constructor(
    readonly rig: Rig,
    private readonly character: Character,
  ) {
    this.hips = this.find("hips");
    this.all = new Set(movingJoints(rig));
  }

  /** Whether a joint is a main part, unlike a finger or a toe. A creature's joints all are. */
  isMain(joint: number): boolean {
    return this.rig.problem ? this.all.has(joint) : MAIN.test(this.role(joint));
  }

  /** The main part that a joint belongs to, such as a finger's hand or a lock of hair's head. */
  main(joint: number): number {
    const { parent } = this.rig.joints[joint];
    return this.isMain(joint) || parent < 0 ? joint : this.main(parent);
  }

  name(joint: number): string {
    const words = inWords(this.role(joint));
    return words ? capitalised(words) : (this.rig.joints[joint]?.name ?? "");
  }

  /** The joint at the root of the chain that moves this one. */
  root(joint: number): number {
    const [, side, kind] = this.role(joint).match(/^(left|right)(.*)/) ?? [];
    if (/Arm|Hand/.test(kind)) return this.find(`${side}UpperArm`);
    if (/Leg|Foot/.test(kind)) return this.find(`${side}UpperLeg`);
    return joint === this.hips ? joint : this.rig.joints[joint].parent;
  }

  /**
   * The axes of a joint's rotation rings, which rotate with it. At rest they are the world's,
   * except that one lies along a limb's bone.
   */
  axes(joint: number): Vector3[] {
    const posed = this.character.joints[joint];
    const fromRest = rotationFromRest(posed);
    const [, side, kind] = this.role(joint).match(/^(left|right)(.*)/) ?? [];
    const next = this.character.joints[this.find(side + NEXT[kind])];
    if (next) {
      const along = next.rest.position.clone().sub(posed.rest.position).normalize();
      const [nearest] = AXES.toSorted((a, b) => Math.abs(b.dot(along)) - Math.abs(a.dot(along)));
      along.multiplyScalar(Math.sign(nearest.dot(along)));
      fromRest.multiply(new Quaternion().setFromUnitVectors(nearest, along));
    }
    return AXES.map((axis) => axis.clone().applyQuaternion(fromRest).normalize());
  }

  private role(joint: number): string {
    return this.rig.joints[joint]?.role ?? "";
  }

  private find(role: string): number {
    return this.rig.joints.findIndex((joint) => joint.role === role);
  }
}
