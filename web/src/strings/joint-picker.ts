import { Color, type Vector2 } from "three";
import type { Studio } from "../mode";
import { Figure } from "../posing/figure";
import { isClick, Lens, pixelOf } from "../scene/lens";
import { el } from "../ui/dom";

const [CHOSEN, AIMED] = [new Color(0x2f9c6a), new Color(0x777777)];

/** Lets the user pick a joint by clicking the character. */
export class JointPicker {
  private readonly figure: Figure;
  private readonly label = el("output", "label");
  private pointer?: Vector2;
  private visit?: AbortController;

  constructor(
    private readonly studio: Studio,
    private readonly pick: (joint: string) => void,
  ) {
    this.figure = new Figure(studio.character, new Lens(studio.stage));
    this.figure.smallParts = true;
  }

  start(): void {
    this.visit = new AbortController();
    const [{ canvas }, options] = [this.studio.stage, { signal: this.visit.signal }];
    let down: Vector2 | undefined;
    const aim = (event: PointerEvent) => {
      this.pointer = event.buttons || event.type === "pointerleave" ? undefined : pixelOf(event);
      if (event.type === "pointerdown") down = event.button ? undefined : pixelOf(event);
    };
    for (const type of ["pointerdown", "pointermove", "pointerleave"] as const)
      canvas.addEventListener(type, aim, options);
    const release = (event: PointerEvent) => {
      const spot = down && isClick(down, event) && this.figure.spotAt(down);
      const joint = spot && this.studio.character.rig?.joints[spot.joint];
      if (joint) this.pick(joint.role ?? joint.name);
    };
    canvas.addEventListener("pointerup", release, options);
    canvas.after(this.label);
  }

  stop(): void {
    if (!this.visit) return;
    this.visit.abort();
    this.visit = this.pointer = undefined;
    this.label.remove();
    this.figure.tint(new Map());
  }

  update(chosen: number): void {
    const { pointer, figure, label } = this;
    const aimed = (pointer && figure.spotAt(pointer)?.joint) ?? -1;
    figure.tint(new Map([[aimed, AIMED]]).set(chosen, CHOSEN));
    label.hidden = aimed < 0;
    label.textContent = figure.parts?.name(aimed) ?? "";
    if (pointer) label.style.translate = `${pointer.x}px ${pointer.y}px`;
  }
}
