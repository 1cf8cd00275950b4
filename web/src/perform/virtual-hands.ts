import { Vector3 } from "three";
import type { Connection } from "../connection";
import { otherSide, SIDES, type Side, type Vec, type VirtualHand } from "../protocol";
import { MOVES, type Tie } from "../strings/protocol";
import { workedBy } from "../strings/words";
import { capitalised, el, panel } from "../ui/dom";
import { isTyping } from "../ui/shortcuts";
import { FingerKey } from "./finger-key";
import { Pad } from "./pad";

const SEND_MS = 16;
const NO_HANDS = "[]";
const TIES = "ties"; // any scheme with no base
const HINT = "Scroll a pad for depth or tilt. Double-click resets it.";
const FLICK = 0.25; // seconds for which the hand is thrown up
const AWAY = 0.6; // seconds, after which a hand that comes back is a new one
const FREE_REACH = new Vector3(0.17, 0.125, 0.17); // metres, far enough to draw a step
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowDown", "ArrowUp"];
const codes = (letters: string) => [...letters].map((letter) => `Key${letter}`);

/** Two hands worked by mouse and keyboard. They enter the graph as any tracker's do. */
export class VirtualHands {
  readonly element: HTMLElement;
  private readonly arms = new Pad("Arms", "IJKL", codes("JLKIUO"));
  private readonly body = new Pad("Body", "WASD", codes("ADSWQE"));
  private readonly head = new Pad("Head", "arrows", [...ARROWS, "Comma", "Period"]);
  private readonly fingers = [
    new FingerKey("Hand", "middle", "1"),
    new FingerKey("Hand", "index", "2"),
    new FingerKey("Foot", "index", "3"),
    new FingerKey("Foot", "middle", "4"),
  ];
  private readonly held = new Set<string>();
  private readonly keys = el("div", "keys");
  private readonly hint = el("small");
  private readonly hop = el("button", "hop", "Hop ", el("kbd", "", "H"));
  private scheme = "";
  private away = 0; // seconds
  private sinceFlick = FLICK;
  private timer?: number;
  private sent = NO_HANDS;

  constructor(private readonly connection: Connection) {
    this.keys.append(...this.fingers.map(({ element }) => element));
    const pads = el(
      "div",
      "pads",
      this.arms.element,
      this.body.element,
      this.keys,
      this.head.element,
      el("div", "line", this.hint, this.hop),
    );
    this.element = panel("Virtual hands", pads);
    this.element.hidden = true;
    window.addEventListener("keydown", (event) => this.onKey(event, true));
    window.addEventListener("keyup", (event) => this.onKey(event, false));
    window.addEventListener("blur", () => this.releaseKeys());
    connection.onLink(() => Object.assign(this, { sent: NO_HANDS }));
    this.hop.onpointerdown = () => this.flick();
    this.assign();
    for (const channel of ["controls", "scheme"] as const)
      connection.on(channel, () => this.assign());
  }

  get active(): boolean {
    return !this.element.hidden;
  }

  setActive(active: boolean): void {
    this.element.hidden = !active;
    clearInterval(this.timer);
    this.recentre();
    this.releaseKeys();
    // On a timer of its own, so that a slowly drawn stage does not make the hands jerk.
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      this.step(Math.min((now - before) / 1000, 0.25));
      before = now;
    };
    if (active) this.timer = window.setInterval(tick, SEND_MS);
    else this.send([]);
  }

  recentre(): void {
    for (const pad of [this.arms, this.body, this.head]) pad.reset();
  }

  private onKey(event: KeyboardEvent, down: boolean): void {
    const elsewhere = event.ctrlKey || event.metaKey || event.altKey || isTyping(event);
    if (event.repeat || (down && (!this.active || elsewhere))) return;
    this.held[down ? "add" : "delete"](event.code);
    if (down && event.code === "KeyH") this.flick();
    this.fingers.find(({ digit }) => event.code === `Digit${digit}`)?.press(down);
  }

  private releaseKeys(): void {
    this.held.clear();
    for (const key of this.fingers) key.press(false);
  }

  private step(seconds: number): void {
    for (const pad of [this.arms, this.body, this.head]) pad.update(this.held, seconds);
    for (const key of this.fingers) key.update(seconds);
    const bodySide = this.connection.latest.controls?.body_hand ?? "right";
    const [reach, sway, look] = [this.arms.shift, this.body.shift, this.head.shift];
    const angles: Vec = [0.55 * look.z, -0.95 * look.y, -0.95 * look.x];
    const thrown = this.sinceFlick < FLICK;
    this.sinceFlick += seconds;
    if (this.away > 0) {
      this.away -= seconds;
      this.send([]);
      return;
    }
    if (this.scheme === "arms") {
      this.send([
        this.hand(bodySide, "Foot", sway.multiply(FREE_REACH), angles),
        this.hand(otherSide(bodySide), "Hand", reach.multiply(FREE_REACH), [
          -angles[0],
          angles[1],
          -angles[2],
        ]),
      ]);
      return;
    }
    if (this.scheme === "walk") sway.set(sway.x, thrown ? 0.7 : sway.z, sway.y);
    this.send([
      this.hand(bodySide, "Foot", sway.multiply(new Vector3(0.1, 0.1, 0.12)), angles),
      this.hand(otherSide(bodySide), "Hand", reach.multiplyScalar(0.115), [0, 0, 0]),
    ]);
  }

  /** Gives each pad and key its job in the present scheme. */
  private assign(): void {
    const { controls, scheme: state } = this.connection.latest;
    const body = controls?.body_hand ?? "right";
    const scheme = state?.scheme.base === "" ? TIES : (state?.scheme.base ?? "marionette");
    if (scheme !== this.scheme) this.settleAgain(scheme === TIES);
    this.scheme = scheme;
    const [free, walks] = [this.scheme === "arms", this.scheme === "walk"];
    this.body.element.className = this.head.element.className = body;
    this.arms.element.className = otherSide(body);
    this.arms.assign(free ? capitalised(otherSide(body)) : "Arms", -0.7);
    if (free) this.body.assign(capitalised(body), -0.7);
    else this.body.assign(walks ? "Steer" : "Body", walks ? 0 : 0.6, walks);
    this.head.assign(free ? "Wrists" : "Head");
    this.hop.hidden = !walks;
    this.hint.textContent = walks ? "Q E or scrolling crouches." : HINT;
    for (const key of this.fingers) {
      const hand = key.part === "Foot" ? body : otherSide(body);
      const limb = SIDES.find((side) => controls?.fingers[`${side}${key.part}`] === key.finger);
      const job = `${capitalised(limb ?? hand)} ${key.part === "Foot" ? "leg" : "arm"}`;
      const shape = key.finger === "index" ? "Index" : "Fingers";
      key.describe(free ? shape : job, hand, free || (key.part === "Hand" && scheme !== TIES));
    }
    if (scheme === TIES) this.nameByTies(body);
  }

  /** A scheme's right hand is the body's, whichever that is. */
  private nameByTies(body: Side): void {
    const { scheme, rig } = this.connection.latest;
    const name = (wanted: (tie: Tie) => boolean) => workedBy(wanted, scheme, rig);
    const palm = (side: Side, moves: boolean) =>
      name(({ source, input }) => source === `${side} palm` && MOVES.includes(input) === moves);
    this.arms.assign(palm("left", true), -0.7);
    this.body.assign(palm("right", true), 0.6);
    this.head.assign(palm("right", false));
    for (const key of this.fingers) {
      const [side, hand] = key.part === "Foot" ? ["right", body] : ["left", otherSide(body)];
      const opens = ({ source, input }: Tie) =>
        key.finger === "middle" && source === `${side} thumb` && input === "gap";
      const job = name((tie) => tie.source === `${side} ${key.finger}` || opens(tie));
      key.describe(job, hand as Side, false);
    }
  }

  /** A new scheme takes the hands' places as their origins, and ties their fingers' rest too. */
  private settleAgain(always: boolean): void {
    const moved = [this.arms, this.body, this.head].some((pad) => pad.shift.length());
    if (always || moved) this.away = AWAY;
    this.recentre();
  }

  private flick(): void {
    this.sinceFlick = 0;
  }

  private hand(
    side: Side,
    part: string,
    shift: Vector3,
    angles: VirtualHand["angles"],
  ): VirtualHand {
    // Control is relative to where a hand settles, so it waits at home until it has.
    const seen = this.connection.latest.hands?.find((hand) => hand.side === side);
    const gain = seen?.settled === 1 ? 1 : 0;
    const flexion = (finger: string) =>
      this.fingers.find((key) => key.part === part && key.finger === finger)?.flexion ?? 0;
    // In the arms scheme the fingers are the character's, and an open hand is not bent back.
    const [index, middle] = [flexion("index"), flexion("middle")].map((one) =>
      this.scheme === "arms" ? Number((0.75 * one - 0.3).toFixed(3)) : one,
    );
    const [thumb, others] = this.scheme === "arms" ? [middle, middle] : [0, -0.4];
    return {
      side,
      position: [
        gain * shift.z,
        (side === "left" ? 0.12 : -0.12) - gain * shift.x,
        0.18 + gain * shift.y,
      ],
      angles: gain ? angles : [0, 0, 0],
      flexion: [thumb, index, middle, others, others],
    };
  }

  private send(hands: VirtualHand[]): void {
    const state = JSON.stringify(hands);
    if (state !== this.sent) this.connection.send({ type: "hands", hands });
    this.sent = state;
  }
}
