import { MathUtils, Vector3 } from "three";
import type { Connection } from "../connection";
import type { VirtualHand } from "../generated";
import { otherSide, type Side, type Vec } from "../protocol";
import { addShortcuts, isForPage } from "../ui/shortcuts";
import { HandsPanel, TIES } from "./hands-panel";
import { areHandsLive } from "./puppeteer";

const SEND_MS = 16;
const NO_HANDS = "[]";
const FLICK = 0.3; // seconds for which the hand is thrown up
const THROW = 0.13; // seconds that it takes to rise, so that it is faster from a crouch
const [WALKING, RUNNING] = [0.08 / 0.12, 0.14 / 0.12]; // metres, over the pad's reach
const AWAY = 0.6; // seconds, after which a hand that comes back is a new one
const FREE_REACH = new Vector3(0.17, 0.125, 0.17); // metres, far enough to draw a step

/** Two hands worked by mouse and keyboard. They enter the graph as any tracker's do. */
export class VirtualHands {
  private readonly panel = new HandsPanel();
  readonly element = this.panel.element;
  private readonly held = new Set<string>();
  private runs = false; // while Shift is held
  private scheme = "";
  private bodySide: Side = "right";
  private away = 0; // seconds
  private sinceFlick = FLICK;
  private timer?: number;
  private sent = NO_HANDS;

  constructor(private readonly connection: Connection) {
    this.element.hidden = true;
    window.addEventListener("keydown", (event) => this.onKey(event, true), true);
    window.addEventListener("keyup", (event) => this.onKey(event, false), true);
    window.addEventListener("blur", () => this.releaseKeys());
    connection.onLink(() => Object.assign(this, { sent: NO_HANDS }));
    connection.on("transport", () =>
      this.element.classList.toggle("idle", !areHandsLive(connection.latest)),
    );
    this.panel.hop.onpointerdown = () => this.flick();
    this.followScheme();
    for (const channel of ["controls", "scheme"] as const)
      connection.on(channel, () => this.followScheme());
    // These are only listed: `onKey` handles them, since they are held and go by their position.
    const isWorking = () => this.active && areHandsLive(connection.latest);
    addShortcuts("Virtual hands", isWorking, [
      [["I J K L", "U O"], "Move the arms; depth"],
      [["W A S D", "Q E"], "Move the body; depth"],
      [["← → ↑ ↓", ", ."], "Turn the head; tilt"],
      [["1…9", "0"], "Move a finger"],
    ]);
    addShortcuts("Walking", () => isWorking() && this.scheme === "walk", [
      [["W A S D"], "Steer"],
      [["Shift"], "Hold to run"],
      [["Q E"], "Crouch, stand"],
      [["H"], "Jump"],
      [[", ."], "Step sideways"],
    ]);
  }

  get active(): boolean {
    return !this.element.hidden;
  }

  setActive(active: boolean): void {
    if (active === this.active) return;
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
    for (const pad of this.panel.pads) pad.reset();
  }

  /** Handles a key. While the hands are in control, their keys are not shortcuts. */
  private onKey(event: KeyboardEvent, down: boolean): void {
    const { code, ctrlKey, metaKey, altKey } = event;
    this.runs = event.shiftKey;
    const finger = this.panel.fingers.find(({ digit }) => code === `Digit${digit}`);
    const isOurs =
      finger || code === "KeyH" || this.panel.pads.some(({ keys }) => keys.includes(code));
    const isWorking = this.active && areHandsLive(this.connection.latest) && isForPage(event);
    if (!isOurs || (down && (!isWorking || ctrlKey || metaKey || altKey))) return;
    event.preventDefault();
    if (event.repeat) return;
    this.held[down ? "add" : "delete"](code);
    if (down && code === "KeyH") this.flick();
    finger?.press(down);
  }

  private releaseKeys(): void {
    this.held.clear();
    this.runs = false;
    for (const key of this.panel.fingers) key.press(false);
  }

  private step(seconds: number): void {
    const { arms, body, head } = this.panel;
    for (const pad of this.panel.pads) pad.update(this.held, seconds);
    for (const key of this.panel.fingers) key.update(seconds);
    const { bodySide } = this;
    const [reach, sway, look] = [arms.offset, body.offset, head.offset];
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
    if (this.scheme === "walk") {
      const height = thrown
        ? MathUtils.lerp(sway.z, 0.8, Math.min(this.sinceFlick / THROW, 1))
        : sway.z;
      sway.set(sway.x, height, sway.y * (this.runs ? RUNNING : WALKING));
    }
    this.send([
      this.hand(bodySide, "Foot", sway.multiply(new Vector3(0.1, 0.1, 0.12)), angles),
      this.hand(otherSide(bodySide), "Hand", reach.multiplyScalar(0.115), [0, 0, 0]),
    ]);
  }

  private followScheme(): void {
    const { latest } = this.connection;
    const base = latest.scheme?.scheme.base ?? "marionette";
    const scheme = base || TIES;
    const bodySide = latest.controls?.body_hand ?? this.bodySide;
    if (scheme !== this.scheme || bodySide !== this.bodySide) this.settleAgain(scheme === TIES);
    [this.scheme, this.bodySide] = [scheme, bodySide];
    this.panel.assign(scheme, latest);
  }

  /**
   * Withdraws the hands briefly, so that they settle again. A new scheme or handedness takes their
   * positions as origins, and a scheme of ties takes their fingers' rest too.
   */
  private settleAgain(always: boolean): void {
    const moved = this.panel.pads.some((pad) => pad.offset.length());
    if (always || moved) this.away = AWAY;
    this.recentre();
  }

  private flick(): void {
    this.sinceFlick = 0;
  }

  private hand(
    side: Side,
    part: string,
    offset: Vector3,
    angles: VirtualHand["angles"],
  ): VirtualHand {
    // Control is relative to where a hand settles, so it waits at home until it has.
    const seen = this.connection.latest.hands?.find((hand) => hand.side === side);
    const gain = seen?.settled === 1 ? 1 : 0;
    const flexion = (finger: string, untied = 0) => {
      const key = this.panel.fingers.find((one) => one.part === part && one.finger === finger);
      return key && !key.element.hidden ? key.flexion : untied;
    };
    // In the arms scheme the fingers are the character's, and an open hand is not bent back.
    const [index, middle] = [flexion("index"), flexion("middle")].map((one) =>
      this.scheme === "arms" ? Number((0.75 * one - 0.3).toFixed(3)) : one,
    );
    const [thumb, others] = this.scheme === "arms" ? [middle, middle] : [0, -0.4];
    return {
      side,
      position: [
        gain * offset.z,
        (side === "left" ? 0.12 : -0.12) - gain * offset.x,
        0.18 + gain * offset.y,
      ],
      angles: gain ? angles : [0, 0, 0],
      flexion: [
        flexion("thumb", thumb),
        index,
        middle,
        flexion("ring", others),
        flexion("little", others),
      ],
    };
  }

  private send(hands: VirtualHand[]): void {
    const state = JSON.stringify(hands);
    if (state !== this.sent) this.connection.send({ type: "hands", hands });
    this.sent = state;
  }
}
