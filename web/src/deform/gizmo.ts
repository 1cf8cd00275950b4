import { Plane, Quaternion, type Vector2, Vector3 } from "three";
import type { Handle, Hold } from "../generated";
import { MOST_HANDLES } from "../generated";
import { AXES } from "../posing/parts";
import type { Quat } from "../protocol";
import { type Lens, pixelOf } from "../scene/lens";
import { el, svg } from "../ui/dom";
import type { Deformer } from "./deformer";
import { handleColour } from "./paint";

const RADIUS = 58; // of the rings, in pixels
const STEPS = 64;
const FACING = 0.45; // a ring that faces the viewer more than this is turned by circling it

interface Drag {
  handle: number;
  position: Vector3;
  rotation: Quaternion;
  follow(from: Vector2, to: Vector2): void;
  last: Vector2;
  moved?: boolean;
}

/** A knob on each handle to drag it by, and rings round the active one to turn it by. */
export class Gizmo {
  readonly element = el("div", "handles");
  drag?: Drag;
  private readonly knobs = Array.from({ length: MOST_HANDLES }, (_, at) => this.knob(at + 1));
  private readonly rings = AXES.map((axis, at) => this.ring(axis, at));

  constructor(
    private readonly lens: Lens,
    private readonly deformer: Deformer,
  ) {
    const picture = svg("svg");
    picture.append(...this.rings.flat());
    this.element.append(picture, ...this.knobs);
  }

  listen(signal: AbortSignal): void {
    addEventListener("pointermove", (event) => this.move(pixelOf(event)), { signal });
    addEventListener("pointerup", () => this.end("up"), { signal });
    addEventListener("pointercancel", () => this.end("cancel"), { signal });
  }

  update(usable: boolean): void {
    const { handles, active, playing } = this.deformer.state;
    const placeOf = ({ number, position }: Handle) =>
      number === this.drag?.handle ? this.drag.position : new Vector3(...position);
    this.element.classList.toggle("idle", !usable);
    this.knobs.forEach((knob, at) => {
      const handle = handles.find(({ number }) => number === at + 1);
      knob.hidden = !handle || playing;
      if (!handle) return;
      const { x, y } = this.lens.pixel(placeOf(handle));
      knob.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
      knob.classList.toggle("held", handle.held);
    });
    const ringed = usable && !playing && handles.find(({ number }) => number === active);
    AXES.forEach((axis, at) => {
      const points = ringed ? this.circle(placeOf(ringed), axis) : [];
      const path = points.map(({ x, y }, n) => `${n ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`);
      for (const one of this.rings[at]) {
        if (one.getAttribute("d") !== path.join("")) one.setAttribute("d", path.join(""));
      }
    });
  }

  end(event: "up" | "cancel"): void {
    if (this.drag?.moved) this.send("up", event === "cancel" ? event : "");
    this.drag = undefined;
  }

  private knob(number: number): HTMLElement {
    const knob = Object.assign(el("b", "knob", String(number)), { title: "Drag to move" });
    knob.style.setProperty("--side", handleColour(number));
    knob.onpointerdown = (event) =>
      this.begin(event, number, ({ position }) => {
        const plane = new Plane().setFromNormalAndCoplanarPoint(this.lens.outwards, position);
        const on = (pixel: Vector2) =>
          this.lens.ray(pixel).ray.intersectPlane(plane, new Vector3()) ?? position.clone();
        return (from, to) => position.add(on(to).sub(on(from)));
      });
    return knob;
  }

  /** A line that shows, and a wider one that takes the pointer. */
  private ring(axis: Vector3, index: number): SVGElement[] {
    const grip = svg("path", "grip");
    grip.onpointerdown = (event) =>
      this.begin(event, this.deformer.state.active, ({ position, rotation }) => {
        const angle = this.dial(position, axis);
        return (from, to) =>
          rotation.premultiply(new Quaternion().setFromAxisAngle(axis, angle(from, to)));
      });
    return [grip, svg("path", `ring axis-${index}`)];
  }

  /** The turn that a move of the pointer gives. */
  private dial(centre: Vector3, axis: Vector3) {
    const [middle, viewer] = [this.lens.pixel(centre), this.lens.towardsViewer(centre)];
    const facing = viewer.dot(axis);
    if (Math.abs(facing) > FACING) {
      return (from: Vector2, to: Vector2) => {
        const [a, b] = [from.clone().sub(middle), to.clone().sub(middle)];
        return -Math.sign(facing) * Math.atan2(a.cross(b), a.dot(b));
      };
    }
    // Seen edge on, its near side goes with the pointer.
    const along = new Vector3().crossVectors(axis, viewer).setLength(0.1).add(centre);
    const way = this.lens.pixel(along).sub(middle).normalize();
    return (from: Vector2, to: Vector2) => to.clone().sub(from).dot(way) / RADIUS;
  }

  private circle(centre: Vector3, axis: Vector3): Vector2[] {
    const spoke = new Vector3(axis.z, axis.x, axis.y);
    spoke.setLength(RADIUS / this.lens.pixelsPerMetre(centre));
    return Array.from({ length: STEPS + 1 }, () =>
      this.lens.pixel(
        spoke
          .applyAxisAngle(axis, (2 * Math.PI) / STEPS)
          .clone()
          .add(centre),
      ),
    );
  }

  private begin(
    event: PointerEvent,
    number: number,
    follower: (place: Pick<Drag, "position" | "rotation">) => Drag["follow"],
  ): void {
    const handle = this.deformer.state.handles.find((one) => one.number === number);
    if (!handle || handle.held || event.button) return;
    const [position, rotation] = [
      new Vector3(...handle.position),
      new Quaternion(...handle.rotation),
    ];
    const follow = follower({ position, rotation });
    this.drag = { handle: number, position, rotation, follow, last: pixelOf(event) };
    this.deformer.call("select", { handle: number });
  }

  private move(pixel: Vector2): void {
    if (!this.drag || pixel.equals(this.drag.last)) return;
    this.drag.follow(this.drag.last, pixel);
    this.drag.last = pixel;
    this.send(this.drag.moved ? "move" : "down");
  }

  private send(event: Hold["event"], control: Hold["control"] = ""): void {
    if (!this.drag) return;
    const { handle: joint, position, rotation } = this.drag;
    const place = { position: position.toArray(), rotation: rotation.toArray() as Quat };
    this.deformer.connection.send({
      type: "grab",
      mesh: true,
      client: "knob",
      event,
      joint,
      control,
      ...place,
    });
    this.drag.moved = true;
  }
}
