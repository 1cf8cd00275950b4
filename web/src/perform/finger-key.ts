import { MathUtils } from "three";
import type { Side } from "../protocol";
import { setText } from "../ui/children";
import { el, setPressed } from "../ui/dom";

const SPEED = 14; // per second

/** A virtual finger and its key. A leg's finger extends while the key is held; others toggle. */
export class FingerKey {
  private readonly label = el("span");
  readonly element = el("button", "", this.label);
  flexion = -0.2;
  private extended: boolean;
  private latches: boolean;

  constructor(
    readonly part: "Hand" | "Foot",
    readonly finger: string,
    readonly digit: string,
  ) {
    this.element.append(el("kbd", "", digit));
    this.extended = this.latches = part === "Hand" && /index|middle/.test(finger);
    this.element.onpointerdown = () => this.press(true);
    this.element.onpointerup = this.element.onpointerleave = () => this.press(false);
  }

  describe(label: string, hand: Side, latches: boolean): void {
    if (latches !== this.latches) this.extended = this.latches = latches;
    this.element.className = hand;
    this.element.title = label;
    setText(this.label, label);
  }

  press(down: boolean): void {
    this.extended = this.latches ? this.extended !== down : down;
  }

  update(seconds: number): void {
    const goal = this.extended ? 0.75 : this.latches ? -0.9 : -0.2;
    this.flexion = Number(MathUtils.damp(this.flexion, goal, SPEED, seconds).toFixed(3));
    setPressed(this.element, this.extended);
  }
}
