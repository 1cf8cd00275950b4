import type { Vector2, Vector3 } from "three";
import { draw, put, RADIUS, spokes } from "../scene/dials";
import { setText } from "../ui/children";
import { el, iconButton, setIcon, svg } from "../ui/dom";
import type { Drag } from "./drag";
import type { Figure } from "./figure";
import { AXES } from "./parts";

const HOLE = 0.5; // the rings' middle is left clear, for dragging the part itself
const REACH = 8; // pixels from a ring
const BELT = 0.52; // the radius of the hips' control, in metres as shown
const WIDE_BELT = 1.3; // for a creature, whose body may be long

type Stroke = (Vector2 | undefined)[];

/** What is drawn flat over the stage: the rotation rings, the hips' control, pins and a label. */
export class Handles {
  readonly element = el("div", "handles");
  readonly moveHips = iconButton("move", "Drag to move the hips");
  readonly turnHips = iconButton("turn", "Drag to turn the hips");
  private readonly belt = svg("path", "belt");
  private readonly guide = svg("path");
  private readonly rings = AXES.map((_, axis) => svg("path", `ring axis-${axis}`));
  private readonly outlines = AXES.map((_, axis) => svg("path", `outline axis-${axis}`));
  private readonly pins = el("div");
  private readonly label = el("output", "label");
  private strokes: Stroke[] = [];

  constructor(private readonly figure: Figure) {
    const picture = svg("svg");
    picture.append(this.belt, this.guide, ...this.outlines, ...this.rings);
    this.moveHips.tabIndex = this.turnHips.tabIndex = -1;
    this.element.append(picture, this.pins, this.moveHips, this.turnHips, this.label);
  }

  /** The axis of the rotation ring under a pixel, if any. */
  ringAt(pixel: Vector2): number | undefined {
    const gaps = this.strokes.map((stroke) =>
      Math.min(...stroke.map((point) => point?.distanceTo(pixel) ?? Infinity)),
    );
    const least = Math.min(...gaps);
    return least < REACH ? gaps.indexOf(least) : undefined;
  }

  showRings(joint: number | undefined, lit?: number): void {
    const { lens, parts } = this.figure;
    const axes = joint !== undefined && parts?.all.has(joint) ? parts.axes(joint) : [];
    const centre = this.figure.place(joint ?? 0);
    const [middle, radius] = [lens.pixel(centre), RADIUS / lens.pixelsPerMetre(centre)];
    const facing = lens.towardsViewer(centre);
    this.strokes = this.rings.map((ring, axis) => {
      const around = axes[axis] ? spokes(axes[axis]) : [];
      const points = around.map((one) => lens.pixel(centre.clone().addScaledVector(one, radius)));
      const stroke = points.map((point, at) =>
        around[at].dot(facing) > -0.5 && point.distanceTo(middle) > HOLE * RADIUS
          ? point
          : undefined,
      );
      draw(this.outlines[axis], points);
      draw(ring, stroke);
      ring.classList.toggle("lit", axis === lit);
      return stroke;
    });
  }

  showHips(shown: boolean): void {
    const { lens, parts } = this.figure;
    const centre = shown && parts ? this.figure.place(parts.hips) : undefined;
    this.moveHips.hidden = this.turnHips.hidden = !centre;
    if (!centre) {
      draw(this.belt, []);
      return;
    }
    const radius = parts?.rig.problem ? WIDE_BELT : BELT;
    const at = (spoke: Vector3) => lens.pixel(centre.clone().addScaledVector(spoke, radius));
    const facing = lens.towardsViewer(centre).setZ(0);
    draw(
      this.belt,
      spokes(AXES[2]).map((spoke) => (spoke.dot(facing) > -0.05 ? at(spoke) : undefined)),
    );
    put(this.moveHips, at(lens.right.negate()));
    put(this.turnHips, at(lens.right));
  }

  showPins(joints: number[]): void {
    while (this.pins.children.length > joints.length) this.pins.lastChild?.remove();
    while (this.pins.children.length < joints.length) this.pins.append(el("i", "pin"));
    joints.forEach((joint, at) => {
      const pin = this.pins.children[at] as HTMLElement;
      setIcon(pin, "pin", `${this.figure.parts?.name(joint)} is pinned`);
      put(pin, this.figure.lens.pixel(this.figure.place(joint)));
    });
  }

  /** Draws the axis that a drag is locked to. */
  showGuide(drag?: Drag): void {
    const axis = drag?.axis;
    const along = (metres: number) =>
      drag && axis !== undefined
        ? this.figure.lens.pixel(drag.origin.clone().addScaledVector(AXES[axis], metres))
        : undefined;
    this.guide.setAttribute("class", `guide axis-${axis}`);
    draw(this.guide, [along(-0.9), along(0.9)]);
  }

  showLabel(text: string, pixel?: Vector2): void {
    this.label.hidden = !text || !pixel;
    setText(this.label, text);
    if (pixel) put(this.label, pixel);
  }
}
