import { signal } from "@preact/signals";
import { Box2, Vector2, Vector3 } from "three";
import { Lens, pixelOf } from "../scene/lens";
import type { Stage } from "../scene/stage";
import { el } from "../ui/dom";
import type { MeshModel } from "./model";
import { type Dab, packMask, painted } from "./paint";
import { active, bend, type Layer } from "./state";

export type Tool = "move" | "brush" | "box";

/** The paint tool's settings. The radius is in pixels. */
export const brush = signal({
  tool: "move" as Tool,
  layer: "handle" as Layer,
  erase: false,
  radius: 26,
  stiffness: 100,
});
export const setBrush = (some: Partial<typeof brush.value>) =>
  (brush.value = { ...brush.value, ...some });

const DEPTH = 2.5; // how far behind the nearest vertex the brush reaches, in its radii

interface Stroke {
  dab: Dab;
  chosen: Uint8Array;
  /** Three numbers a vertex: its pixel's x and y, and its depth. */
  seen: Float32Array;
  start: Vector2;
  last: Vector2;
}

/** Paints on the mesh. The brush paints only the near side, and the box paints right through. */
export class Brush {
  readonly outline = el("i", "brush");
  private stroke?: Stroke;
  private dirty = false;

  constructor(
    private readonly stage: Stage,
    private readonly model: MeshModel,
  ) {}

  listen(signal: AbortSignal): void {
    // Capture the press before the camera's controls get it.
    addEventListener("pointerdown", (event) => this.begin(event), { signal, capture: true });
    addEventListener("pointermove", (event) => this.move(event), { signal });
    addEventListener("pointerup", () => this.end(true), { signal });
    addEventListener("pointercancel", () => this.end(false), { signal });
    this.outline.hidden = true;
  }

  update(): void {
    const { stroke, model } = this;
    if (stroke && this.dirty) model.showMarks(painted(model.marks, stroke.chosen, stroke.dab));
    this.dirty = false;
  }

  end(keep: boolean): void {
    const { stroke, model } = this;
    if (!stroke) return;
    this.stroke = undefined;
    this.outline.hidden = true;
    if (keep && stroke.chosen.includes(1) && stroke.chosen.length === model.count) {
      model.assume(painted(model.marks, stroke.chosen, stroke.dab));
      bend("paint", { ...stroke.dab, mask: packMask(stroke.chosen) });
    }
    model.showMarks(model.marks);
  }

  private begin(event: PointerEvent): void {
    const [{ stage, model }, { layer, stiffness }] = [this, brush.value];
    if (
      brush.value.tool === "move" ||
      event.button ||
      event.target !== stage.canvas ||
      !model.visible
    )
      return;
    const [start, handle] = [pixelOf(event), active.value];
    const dab = { layer, stiffness, handle, erase: brush.value.erase !== event.shiftKey };
    const chosen = new Uint8Array(model.count);
    const stroke = { dab, chosen, seen: this.projected(), start, last: start };
    if (brush.value.tool === "brush" && !this.daub(stroke, start)) return; // off the mesh, it orbits
    [this.stroke, this.dirty] = [stroke, true];
    event.stopPropagation();
  }

  private move(event: PointerEvent): void {
    const [{ stroke }, pixel] = [this, pixelOf(event)];
    const boxing = brush.value.tool === "box" && stroke !== undefined;
    const area = boxing
      ? new Box2().setFromPoints([stroke.start, pixel])
      : new Box2(pixel.clone(), pixel.clone()).expandByScalar(brush.value.radius);
    const { x, y } = area.getSize(new Vector2());
    this.outline.hidden =
      !boxing && (brush.value.tool !== "brush" || event.target !== this.stage.canvas);
    this.outline.classList.toggle("box", boxing);
    const [left, top, width, height] = [area.min.x, area.min.y, x, y].map((one) => `${one}px`);
    Object.assign(this.outline.style, { left, top, width, height });
    if (!stroke) return;
    if (boxing) {
      const point = new Vector2();
      for (let vertex = 0; vertex < stroke.chosen.length; vertex++) {
        stroke.chosen[vertex] = +area.containsPoint(point.fromArray(stroke.seen, 3 * vertex));
      }
    } else {
      const steps = Math.ceil((2 * pixel.distanceTo(stroke.last)) / brush.value.radius);
      for (let step = 1; step <= steps; step++) {
        this.daub(stroke, stroke.last.clone().lerp(pixel, step / steps));
      }
    }
    [stroke.last, this.dirty] = [pixel, true];
  }

  /** Adds the vertices under the brush to the stroke, and gives whether there were any. */
  private daub({ seen, chosen }: Stroke, { x, y }: Vector2): boolean {
    const under: number[] = [];
    let nearest = 0;
    for (let vertex = 0, at = 0; vertex < chosen.length; vertex++, at += 3) {
      if (!((seen[at] - x) ** 2 + (seen[at + 1] - y) ** 2 < brush.value.radius ** 2)) continue;
      if (!under.length || seen[at + 2] < seen[3 * nearest + 2]) nearest = vertex;
      under.push(vertex);
    }
    const place = new Vector3().fromArray(this.model.shape, 6 * nearest);
    const reach = (DEPTH * brush.value.radius) / new Lens(this.stage).pixelsPerMetre(place);
    for (const vertex of under) {
      if (seen[3 * vertex + 2] < seen[3 * nearest + 2] + reach) chosen[vertex] = 1;
    }
    return under.length > 0;
  }

  /**
   * Projects every vertex to a pixel and a depth. Plain numbers are far faster than vectors here.
   */
  private projected(): Float32Array {
    const [{ camera }, { shape, count }] = [this.stage, this.model];
    const seen = new Float32Array(3 * count);
    const m = camera.matrixWorld.clone().invert().premultiply(camera.projectionMatrix).elements;
    const [middle, level, near] = [innerWidth / 2, innerHeight / 2, camera.near];
    for (let vertex = 0; vertex < count; vertex++) {
      const x = shape[6 * vertex];
      const y = shape[6 * vertex + 1];
      const z = shape[6 * vertex + 2];
      const ahead = m[3] * x + m[7] * y + m[11] * z + m[15];
      const distance = ahead > near ? ahead : Number.NaN;
      seen[3 * vertex] = middle * (1 + (m[0] * x + m[4] * y + m[8] * z + m[12]) / distance);
      seen[3 * vertex + 1] = level * (1 - (m[1] * x + m[5] * y + m[9] * z + m[13]) / distance);
      seen[3 * vertex + 2] = distance;
    }
    return seen;
  }
}
