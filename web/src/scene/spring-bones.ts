import { VRMSpringBoneCollider, VRMSpringBoneJoint, VRMSpringBoneManager } from "@pixiv/three-vrm";
import { Matrix4, Object3D, Quaternion, Vector3 } from "three";

const STEP = 1 / 60; // seconds; a file's drag is for each step, and was tuned at this rate
const SETTLING = 90; // steps
const LONGEST = 0.5; // seconds between two poses of one motion
const JUMP = { metres: 0.25, radians: 1 }; // the most that real motion covers in 1/30 s
const POSED = 0.01; // radians from rest
const [YIELD, RETURN] = [0.1, 1]; // seconds in which a strand gives way to a pose, and comes back

type Collider = VRMSpringBoneCollider & Object3D; // its own types are for an older three.js

/** A node of the model, and its copy in the simulation. Transforms are in the parent's space. */
interface Link {
  node: Object3D;
  copy: Object3D;
  rest: Quaternion;
  before: Object3D;
  posed: Object3D;
}

/** A chain of spring bones: its topmost one and all the nodes below that, parents first. */
interface Strand {
  links: Link[];
  /** The springs' weight, from 0 (as posed) to 1 (as simulated). */
  free: number;
  /** The top bone's last transform, in the file's space. */
  anchor: { position: Vector3; rotation: Quaternion };
}

/**
 * Swings a posed model's spring bones. They are simulated on copies of its nodes, in the file's own
 * space and at a fixed rate, so that neither the stage's scale nor the frame rate changes them.
 * A strand that the pose turns, by a key, a string or follow-through, is left as it is posed.
 */
export class SpringBones {
  private readonly manager = new VRMSpringBoneManager();
  private readonly links = new Map<Object3D, Link>();
  private readonly sprung = new Set<Link>();
  private readonly strands: Strand[] = [];
  private readonly driven: Link[];
  private owed?: number; // seconds not yet simulated; undefined before the first pose

  constructor(
    private readonly root: Object3D,
    joints: Iterable<VRMSpringBoneJoint>,
  ) {
    const copy = (node: Object3D) => this.link(node).copy;
    for (const { bone, child, settings, colliderGroups, center } of joints) {
      const groups = colliderGroups.map(({ colliders }) => ({
        colliders: (colliders as Collider[]).map(copy) as Collider[],
      }));
      const joint = new VRMSpringBoneJoint(copy(bone), child && copy(child), settings, groups);
      joint.center = center && copy(center);
      this.manager.addJoint(joint);
      this.sprung.add(this.link(bone));
      bone.matrixAutoUpdate = true;
    }
    this.findStrands(root);
    this.driven = [...this.links.values()].filter((link) => !this.sprung.has(link));
    copy(root).updateMatrixWorld(true);
    this.manager.setInitState();
  }

  update(seconds: number): void {
    if (!this.strands.length) return;
    this.readPose();
    const jumped = this.strands.map((strand) => this.moveAnchor(strand, seconds)).includes(true);
    const fresh = this.owed === undefined || seconds > LONGEST || jumped;
    if (fresh) this.settle();
    else this.advance(seconds);
    for (const strand of this.strands) this.show(strand, fresh ? RETURN : seconds);
    this.root.updateMatrixWorld(true);
  }

  private link(node: Object3D): Link {
    const known = this.links.get(node);
    if (known) return known;
    const [before, posed] = [new Object3D(), new Object3D()];
    const { shape } = node as Partial<Collider>;
    const copy = shape ? (new VRMSpringBoneCollider(shape) as Collider) : new Object3D();
    blend(copy, node, node, 0);
    if (node !== this.root) this.link(node.parent ?? this.root).copy.add(copy);
    const link = { node, copy, rest: node.quaternion.clone(), before, posed };
    this.links.set(node, link);
    return link;
  }

  private findStrands(node: Object3D): void {
    const link = this.links.get(node);
    if (link && this.sprung.has(link)) {
      const links: Link[] = [];
      node.traverse((below) => links.push(this.link(below)));
      const anchor = { position: new Vector3(), rotation: new Quaternion() };
      this.strands.push({ links, free: 1, anchor });
    } else for (const child of node.children) this.findStrands(child);
  }

  private readPose(): void {
    for (const { node, rest } of this.sprung) node.quaternion.copy(rest);
    this.root.parent?.updateWorldMatrix(true, false);
    this.root.updateMatrixWorld(true);
    for (const { node, before, posed } of this.links.values()) {
      if (node === this.root) continue;
      blend(before, posed, posed, 0);
      const local = relative(node, node.parent ?? this.root);
      local.decompose(posed.position, posed.quaternion, posed.scale);
    }
  }

  /** Updates a strand's anchor, and gives whether it jumped, as it does in a seek. */
  private moveAnchor(strand: Strand, seconds: number): boolean {
    const [position, rotation] = [new Vector3(), new Quaternion()];
    relative(strand.links[0].node, this.root).decompose(position, rotation, new Vector3());
    const [{ anchor }, frames] = [strand, Math.max(30 * seconds, 1)];
    strand.anchor = { position, rotation };
    return (
      position.distanceTo(anchor.position) > frames * JUMP.metres ||
      (strand.free > 0 && rotation.angleTo(anchor.rotation) > frames * JUMP.radians)
    );
  }

  private settle(): void {
    this.drive(1);
    this.manager.reset();
    for (let step = 0; step < SETTLING; step++) this.manager.update(STEP);
    this.owed = 0;
  }

  private advance(seconds: number): void {
    // Without the margin, rounding would decide which frame of a video a step falls in.
    for (this.owed = (this.owed ?? 0) + seconds; this.owed > STEP - 1e-6; ) {
      this.owed -= STEP;
      this.drive(Math.min(Math.max(1 - this.owed / seconds, 0), 1));
      this.manager.update(STEP);
    }
  }

  /** Poses the simulation's body at this fraction of the way from the last pose to the new one. */
  private drive(weight: number): void {
    for (const { copy, before, posed } of this.driven) blend(copy, before, posed, weight);
    this.link(this.root).copy.updateMatrixWorld(true);
    for (const collider of this.manager.colliders) collider.updateWorldMatrix(false, false);
  }

  private show(strand: Strand, seconds: number): void {
    const isPosed = strand.links.some(({ posed, rest }) => posed.quaternion.angleTo(rest) > POSED);
    strand.free = Math.min(Math.max(strand.free + seconds / (isPosed ? -YIELD : RETURN), 0), 1);
    for (const link of strand.links) {
      const { node, copy, posed } = link;
      blend(node, posed, posed, 0);
      if (this.sprung.has(link)) node.quaternion.slerp(copy.quaternion, strand.free);
      node.matrixWorldAutoUpdate = true;
    }
  }
}

function relative(node: Object3D, to: Object3D): Matrix4 {
  return new Matrix4().copy(to.matrixWorld).invert().multiply(node.matrixWorld);
}

function blend(target: Object3D, from: Object3D, to: Object3D, weight: number): void {
  target.position.lerpVectors(from.position, to.position, weight);
  target.quaternion.slerpQuaternions(from.quaternion, to.quaternion, weight);
  target.scale.copy(to.scale);
}
