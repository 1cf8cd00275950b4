import { Matrix4, type Vector2, Vector3 } from "three";
import type { FileJoint } from "../generated";
import type { Character } from "../scene/character";
import { isClick, Lens, pixelOf } from "../scene/lens";
import type { Stage } from "../scene/stage";
import { button, el } from "../ui/dom";

const [REACH, TOGETHER] = [12, 4]; // pixels: to hit a joint, and for two joints to overlap
const MOST_NAMED = 6;

/** Draws the file's joints over the character at rest, so that one can be clicked. */
export class Markers {
  joints: FileJoint[] = [];
  /** The joint of the chosen role, and the joint that is highlighted in the list. */
  marked = { chosen: -1, listed: -1 };
  private readonly sheet = el("canvas", "joint-markers");
  private readonly label = el("output", "label joint-names");
  private readonly menu = el("div", "panel joint-menu");
  private readonly lens: Lens;
  private pixels: Vector2[] = [];
  private pointer?: Vector2;

  constructor(
    private readonly stage: Stage,
    private readonly character: Character,
    private readonly pick: (joint: number) => void,
  ) {
    this.lens = new Lens(stage);
    this.menu.popover = "auto";
  }

  listen(signal: AbortSignal): void {
    const { canvas } = this.stage;
    let down: Vector2 | undefined;
    const aim = (event: PointerEvent) => {
      this.pointer = event.buttons || event.type === "pointerleave" ? undefined : pixelOf(event);
      if (event.type === "pointerdown") down = pixelOf(event);
    };
    for (const type of ["pointerdown", "pointermove", "pointerleave"] as const)
      canvas.addEventListener(type, aim, { signal });
    const click = (event: MouseEvent) => down && isClick(down, event) && this.choose(down);
    canvas.addEventListener("click", click, { signal });
    const own = [this.sheet, this.label, this.menu];
    canvas.after(...own);
    signal.onabort = () => {
      for (const one of own) one.remove();
    };
  }

  /** Where a joint is, on the stage. */
  place(joint: number): Vector3 {
    const rows = this.character.rig?.mesh.placement.flat();
    const placement = rows ? new Matrix4().fromArray(rows).transpose() : new Matrix4();
    const place = new Vector3(...this.joints[joint].position).applyMatrix4(placement);
    return this.character.object.localToWorld(place);
  }

  update(visible: boolean): void {
    const { sheet, label, pointer, joints } = this;
    this.pixels = joints.map((_, joint) => this.lens.pixel(this.place(joint)));
    const aimed = pointer ? this.under(pointer) : [];
    const names = aimed.slice(0, MOST_NAMED).map((joint) => joints[joint].name);
    if (aimed.length > MOST_NAMED) names.push(`and ${aimed.length - MOST_NAMED} more`);
    Object.assign(label, { hidden: !aimed.length || !visible, textContent: names.join("\n") });
    if (pointer) label.style.translate = `${pointer.x}px ${pointer.y}px`;
    sheet.hidden = !visible;
    if (visible) this.draw(aimed);
  }

  private draw(aimed: number[]): void {
    const { sheet, pixels, marked } = this;
    [sheet.width, sheet.height] = [innerWidth * devicePixelRatio, innerHeight * devicePixelRatio];
    const pen = sheet.getContext("2d") as CanvasRenderingContext2D;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = "rgb(255 255 255 / 30%)";
    this.joints.forEach(({ parent }, joint) => {
      if (parent < 0) return;
      pen.moveTo(pixels[parent].x, pixels[parent].y);
      pen.lineTo(pixels[joint].x, pixels[joint].y);
    });
    pen.stroke();
    pen.strokeStyle = "#121118";
    const dots = (joints: number[], colour: string, radius: number) => {
      pen.fillStyle = colour;
      for (const { x, y } of joints.flatMap((joint) => pixels[joint] ?? [])) {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
        pen.stroke();
      }
    };
    dots([...pixels.keys()], "#efe9df", 3);
    dots([marked.chosen], "#56d18b", 7);
    dots([...aimed, marked.listed], "#f0b45f", 5);
  }

  /** The joint nearest to the pointer, with any that it overlaps. */
  private under(pointer: Vector2): number[] {
    const gaps = this.pixels.map((pixel) => pixel.distanceTo(pointer));
    const least = Math.min(...gaps);
    const nearest = this.pixels[gaps.indexOf(least)];
    if (least > REACH) return [];
    return [...gaps.keys()].filter((joint) => this.pixels[joint].distanceTo(nearest) < TOGETHER);
  }

  private choose(pointer: Vector2): void {
    const [found, { menu }] = [this.sheet.hidden ? [] : this.under(pointer), this];
    if (found.length === 1) this.pick(found[0]);
    if (found.length < 2) return;
    const take = (joint: number) => () => {
      menu.hidePopover();
      this.pick(joint);
    };
    menu.replaceChildren(...found.map((joint) => button(this.joints[joint].name, take(joint))));
    menu.showPopover();
    const top = Math.min(pointer.y, innerHeight - menu.offsetHeight - 8);
    menu.style.translate = `${pointer.x + 8}px ${top}px`;
  }
}
