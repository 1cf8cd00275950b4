import type { Tie } from "../generated";
import { type Channels, otherSide, SIDES, type Side } from "../protocol";
import { MOVES } from "../strings/ties";
import { UNTIED, workedBy } from "../strings/words";
import { el, panel } from "../ui/dom";
import { capitalised } from "../ui/words";
import { FingerKey } from "./finger-key";
import { Pad } from "./pad";

export const TIES = "ties"; // any scheme with no base

const HINT = "Scroll a pad for depth or tilt. Double-click resets it.";
const SPARE = ["thumb", "ring", "little"];
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowUp"];
const codes = (letters: string) => [...letters].map((letter) => `Key${letter}`);

/** The pads and keys that work the virtual hands, each named for what it does. */
export class HandsPanel {
  readonly arms = new Pad("Arms", "IJKL", codes("JLKIUO"));
  readonly body = new Pad("Body", "WASD", codes("ADSWQE"));
  readonly head = new Pad("Head", "arrows", [...ARROWS, "Comma", "Period"]);
  readonly pads = [this.arms, this.body, this.head];
  readonly fingers = [
    new FingerKey("Hand", "middle", "1"),
    new FingerKey("Hand", "index", "2"),
    new FingerKey("Foot", "index", "3"),
    new FingerKey("Foot", "middle", "4"),
    // These show only while something is tied to them.
    ...(["Hand", "Foot"] as const).flatMap((part, hand) =>
      SPARE.map((finger, at) => new FingerKey(part, finger, `${(5 + 3 * hand + at) % 10}`)),
    ),
  ];
  readonly hop = el("button", "hop", "Jump ", el("kbd", "", "H"));
  private readonly hint = el("small");
  readonly element = panel(
    "Virtual hands",
    el(
      "div",
      "pads",
      this.arms.element,
      this.body.element,
      el("div", "finger-keys", ...this.fingers.map(({ element }) => element)),
      this.head.element,
      el("div", "line", this.hint, this.hop),
    ),
  );

  /** Gives each pad and key its job in this scheme. */
  assign(scheme: string, latest: Partial<Channels>): void {
    const { controls } = latest;
    const body = controls?.body_hand ?? "right";
    const [free, walks] = [scheme === "arms", scheme === "walk"];
    this.body.element.className = this.head.element.className = body;
    this.arms.element.className = otherSide(body);
    this.arms.assign(free ? capitalised(otherSide(body)) : "Arms", -0.7);
    if (free) this.body.assign(capitalised(body), -0.7);
    else this.body.assign(walks ? "Steer" : "Body", walks ? 0 : 0.6, walks);
    this.head.assign(free ? "Wrists" : "Head");
    this.hop.hidden = !walks;
    this.hint.textContent = walks ? "Shift runs. Q E or scrolling crouches." : HINT;
    for (const key of this.fingers.filter(({ finger }) => !SPARE.includes(finger))) {
      const hand = key.part === "Foot" ? body : otherSide(body);
      const limb = SIDES.find((side) => controls?.fingers[`${side}${key.part}`] === key.finger);
      const job = `${capitalised(limb ?? hand)} ${key.part === "Foot" ? "leg" : "arm"}`;
      const shape = key.finger === "index" ? "Index" : "Fingers";
      key.describe(free ? shape : job, hand, free || (key.part === "Hand" && scheme !== TIES));
    }
    this.nameByTies(body, latest, scheme === TIES);
  }

  /**
   * Labels the pads and keys by their ties. A scheme's "right" hand is the one that has the body.
   */
  private nameByTies(body: Side, { scheme, rig }: Partial<Channels>, alone: boolean): void {
    const name = (wanted: (tie: Tie) => boolean) => workedBy(wanted, scheme, rig);
    const palm = (side: Side, moves: boolean) =>
      name(({ source, input }) => source === `${side} palm` && MOVES.includes(input) === moves);
    if (alone) {
      this.arms.assign(palm("left", true), -0.7);
      this.body.assign(palm("right", true), 0.6);
      this.head.assign(palm("right", false));
    }
    for (const key of this.fingers) {
      const [side, hand] = key.part === "Foot" ? ["right", body] : ["left", otherSide(body)];
      const opens = ({ source, input }: Tie) =>
        key.finger === "middle" && source === `${side} thumb` && input === "gap";
      const job = name((tie) => tie.source === `${side} ${key.finger}` || opens(tie));
      const isSpare = SPARE.includes(key.finger);
      key.element.hidden = isSpare && job === UNTIED;
      if (alone || isSpare) key.describe(job, hand as Side, false);
    }
  }
}
