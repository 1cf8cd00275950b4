import { Plane, Quaternion, type Vector2, Vector3 } from "three";
import { connection } from "../editor";
import type { PageGrab } from "../generated";
import type { Quat } from "../protocol";
import { dial } from "../scene/dials";
import type { Figure, Spot } from "./figure";
import { chosenStretch, intoBody, offset } from "./offsets";
import { AXES } from "./parts";

const FARTHEST = 20; // metres, for a ray that runs nearly along its plane
const LEVEL = 0.5; // below this rise of the view, parts move in an upright plane
const PIXELS_A_RADIAN = 83; // along a ring that is seen edge on

/** A drag of some joints, from a pointer's press to its release. It is sent as grabs. */
export abstract class Drag {
  /** The world axis that the drag is locked to, if any. */
  axis?: number;
  /** The range of motion that the drag offsets. With none, the drag makes a key. */
  stretch = chosenStretch();
  /** Where the drag began, on the stage. */
  readonly origin: Vector3;
  protected readonly translation = new Vector3();
  protected readonly rotation = new Quaternion();
  /** Whether the drag is locked to the plane across `axis`, in place of the axis itself. */
  protected across = false;
  protected pixel: Vector2;
  private readonly starts: Vector3[];
  private facing?: Quaternion;
  private begun = false;

  constructor(
    protected readonly figure: Figure,
    private readonly client: string,
    readonly joints: number[],
    readonly from: Vector2,
    private readonly spot?: Spot,
    /** The joint's position, if the stage does not show it there yet. */
    start?: Vector3,
  ) {
    this.starts = joints.map((joint) => start ?? figure.place(joint));
    this.origin = spot?.point ?? this.starts[this.starts.length - 1];
    this.pixel = from;
  }

  /** Whether the drag has moved. Until then it is a click, and the graph is not told of it. */
  get moved(): boolean {
    return this.begun;
  }

  abstract get words(): string;

  moveTo(pixel: Vector2): void {
    if (!this.begun) this.send("down");
    // A rotation may change the body's heading, so note that first. A move reads it at its end,
    // since the stage may not show its frame yet.
    if (this.control === "rotate") this.facing ??= intoBody(this.figure);
    this.begun = true;
    this.follow(pixel);
    this.pixel = pixel;
    this.send("move");
  }

  /** Locks the drag to an axis. Choosing the same axis again unlocks it. */
  holdTo(axis: number, across: boolean): void {
    this.axis = axis === this.axis && across === this.across ? undefined : axis;
    this.across = across;
    this.moveTo(this.pixel);
  }

  roll(_notches: number, _twisting: boolean): void {}

  end(keep: boolean): void {
    if (!this.begun) return;
    this.send("up", keep && !this.stretch ? this.control : "cancel");
    if (!(keep && this.stretch)) return;
    const { character, parts } = this.figure;
    const names = this.joints.map((joint) => (joint === parts?.hips ? "root" : `#${joint}`));
    const [from, to] = [new Vector3(), this.translation].map((one) =>
      character.object.worldToLocal(one.clone()),
    );
    const facing = this.facing ?? intoBody(this.figure);
    const rotation = facing.clone().multiply(this.rotation).multiply(facing.clone().invert());
    offset(this.stretch, names, to.sub(from).applyQuaternion(facing), rotation);
  }

  protected abstract readonly control: PageGrab["control"];

  protected abstract follow(pixel: Vector2): void;

  private send(event: PageGrab["event"], control = this.control): void {
    const inRig = (place: Vector3) =>
      this.figure.character.object.worldToLocal(place.clone().add(this.translation)).toArray();
    this.joints.forEach((joint, at) => {
      connection.send({
        type: "grab",
        client: `${this.client}-${at}`,
        event,
        joint,
        position: inRig(this.starts[at]),
        rotation: this.rotation.toArray() as Quat,
        point: this.spot && inRig(this.spot.point),
        control,
      });
    });
  }
}

/** Drags parts across the view, and their IK chains follow. */
export class Move extends Drag {
  protected readonly control = "";
  private depth = 0;
  private twist = 0;

  get words(): string {
    const metres = this.translation.length() / this.figure.character.object.scale.x;
    const along =
      this.axis === undefined ? "" : ` ${this.across ? "across" : "along"} ${"XYZ"[this.axis]}`;
    return `${(100 * metres).toFixed(0)} cm${along}${this.twist ? `, ${degrees(this.twist)}` : ""}`;
  }

  override roll(notches: number, twisting: boolean): void {
    if (twisting) this.twist += (notches * Math.PI) / 18;
    else this.depth += 0.04 * notches;
    this.moveTo(this.pixel);
  }

  protected follow(pixel: Vector2): void {
    const facing = this.figure.lens.outwards;
    const axis = this.axis === undefined ? undefined : AXES[this.axis];
    if (axis && !this.across) {
      this.slide(pixel, facing.projectOnPlane(axis).normalize(), 0).projectOnVector(axis);
    } else if (axis) this.slide(pixel, axis, 0);
    else
      this.slide(
        pixel,
        Math.abs(facing.z) < LEVEL ? facing.setZ(0).normalize() : facing,
        this.depth,
      );
    this.rotation.setFromAxisAngle(this.reach(), this.twist);
  }

  /** The translation that follows the pointer, in a plane `depth` nearer than the drag's start. */
  private slide(pixel: Vector2, normal: Vector3, depth: number): Vector3 {
    const plane = new Plane().setFromNormalAndCoplanarPoint(normal, this.origin);
    const start = this.figure.lens.ray(this.from).ray.intersectPlane(plane, new Vector3());
    plane.constant -= depth;
    const end = this.figure.lens.ray(pixel).ray.intersectPlane(plane, new Vector3());
    return start && end
      ? this.translation.subVectors(end, start).clampLength(0, FARTHEST)
      : this.translation;
  }

  /** The axis that the limb twists about: from its root to the dragged point. */
  private reach(): Vector3 {
    const [{ figure }, joint] = [this, this.joints[this.joints.length - 1]];
    if (!figure.parts || joint === figure.parts.hips) return AXES[2];
    const line = this.origin
      .clone()
      .add(this.translation)
      .sub(figure.place(figure.parts.root(joint)));
    return line.lengthSq() ? line.normalize() : AXES[2];
  }
}

/** Rotates joints without IK: about a ring's axis, or else about the line of sight. */
export class Rotate extends Drag {
  ring?: Vector3;
  protected readonly control = "rotate";
  private readonly path = [this.from]; // kept, since the axis may be changed on the way
  private angle = 0;

  get words(): string {
    return degrees(this.angle) + (this.axis === undefined ? "" : ` about ${"XYZ"[this.axis]}`);
  }

  protected follow(pixel: Vector2): void {
    const { lens } = this.figure;
    const free = this.ring ?? lens.towardsViewer(this.origin);
    const axis = this.axis === undefined ? free : AXES[this.axis];
    const turn = dial(lens, this.origin, axis, PIXELS_A_RADIAN);
    this.path.push(pixel);
    this.angle = this.path.slice(1).reduce((sum, to, at) => sum + turn(this.path[at], to), 0);
    this.rotation.setFromAxisAngle(axis, this.angle);
  }
}

const degrees = (radians: number) => `${Math.round((180 * radians) / Math.PI)}°`;
