import { Quaternion, type Vector2, Vector3 } from "three";
import { connection } from "../editor";
import { type Handle, MOST_HANDLES, type PageGrab } from "../generated";
import { AXES } from "../posing/parts";
import type { Quat } from "../protocol";
import { circle, dial, draw, put, slide } from "../scene/dials";
import { type Lens, pixelOf } from "../scene/lens";
import { el, svg } from "../ui/dom";
import { handleColour } from "./paint";
import { active, bend, deformer, handles } from "./state";

interface Drag {
  handle: number;
  position: Vector3;
  rotation: Quaternion;
  follow(from: Vector2, to: Vector2): void;
  last: Vector2;
  moved?: boolean;
}

/** A knob that moves each of the mesh's handles, and rings that rotate the active one. */
export class Gizmo {
  readonly element = el("div", "handles");
  drag?: Drag;
  private readonly knobs = Array.from({ length: MOST_HANDLES }, (_, at) => this.knob(at + 1));
  private readonly rings = AXES.map((axis, at) => this.ring(axis, at));

  constructor(private readonly lens: Lens) {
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
    const { playing = false } = deformer.value;
    const placeOf = ({ number, position }: Handle) =>
      number === this.drag?.handle ? this.drag.position : new Vector3(...position);
    this.element.classList.toggle("idle", !usable);
    this.knobs.forEach((knob, at) => {
      const handle = handles.value.find(({ number }) => number === at + 1);
      knob.hidden = !handle || playing;
      if (!handle) return;
      put(knob, this.lens.pixel(placeOf(handle)));
      knob.classList.toggle("held", handle.held);
    });
    const ringed =
      usable && !playing && handles.value.find(({ number }) => number === active.value);
    AXES.forEach((axis, at) => {
      for (const path of this.rings[at])
        draw(path, ringed ? circle(this.lens, placeOf(ringed), axis) : []);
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
        const offset = slide(this.lens, position.clone(), this.lens.outwards);
        return (from, to) => position.add(offset(from, to));
      });
    return knob;
  }

  /** A ring's two paths: a wide, invisible one that takes the pointer, and a visible one. */
  private ring(axis: Vector3, index: number): SVGElement[] {
    const grip = svg("path", "grip");
    grip.onpointerdown = (event) =>
      this.begin(event, active.value, ({ position, rotation }) => {
        const angle = dial(this.lens, position, axis);
        return (from, to) =>
          rotation.premultiply(new Quaternion().setFromAxisAngle(axis, angle(from, to)));
      });
    return [grip, svg("path", `ring axis-${index}`)];
  }

  private begin(
    event: PointerEvent,
    number: number,
    follower: (place: Pick<Drag, "position" | "rotation">) => Drag["follow"],
  ): void {
    const handle = handles.value.find((one) => one.number === number);
    if (!handle || handle.held || event.button) return;
    const [position, rotation] = [
      new Vector3(...handle.position),
      new Quaternion(...handle.rotation),
    ];
    const follow = follower({ position, rotation });
    this.drag = { handle: number, position, rotation, follow, last: pixelOf(event) };
    bend("select", { handle: number });
  }

  private move(pixel: Vector2): void {
    if (!this.drag || pixel.equals(this.drag.last)) return;
    this.drag.follow(this.drag.last, pixel);
    this.drag.last = pixel;
    this.send(this.drag.moved ? "move" : "down");
  }

  private send(event: PageGrab["event"], control: PageGrab["control"] = ""): void {
    if (!this.drag) return;
    const { handle: joint, position, rotation } = this.drag;
    const place = { position: position.toArray(), rotation: rotation.toArray() as Quat };
    connection.send({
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
