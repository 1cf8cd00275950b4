import { Color, type Vector2 } from "three";
import { latest } from "../editor";
import type { Pointer } from "../generated";
import { COLOURS } from "../scene/colours";
import { pixelOf } from "../scene/lens";
import { keyed } from "../timeline/keys";
import { running, seek } from "../timeline/playhead";
import { enqueue } from "../ui/shortcuts";
import { type Drag, Move, Rotate } from "./drag";
import type { Figure, Spot } from "./figure";
import { Handles } from "./handles";
import type { Bead, MotionPaths } from "./motion-paths";
import { stretchAround } from "./offsets";
import { AXES } from "./parts";
import { pinned, selected, selectParts } from "./state";

const SLACK = 4; // pixels that a click may wander
const MOST_AT_ONCE = 16;
const BY_KEY = -2; // in place of a pointer's id, for a drag that G or R began
const HOVERED = new Color(0.4, 0.4, 0.4);
const SELECTED = new Color(0.75, 0.3, 0.02);

/** Posing with a mouse, a pen or fingers. Each pointer is a grab of its own. */
export class Manipulator {
  readonly handles: Handles;
  private readonly drags = new Map<number, Drag>();
  private pixel?: Vector2;
  private overStage = false;
  private emptyPress?: Vector2;
  private ring?: number;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly figure: Figure,
    private readonly paths: MotionPaths,
  ) {
    this.handles = new Handles(figure);
  }

  /** The newest drag that is under way. */
  get drag(): Drag | undefined {
    return [...this.drags].findLast(([id, drag]) => drag.moved || id === BY_KEY)?.[1];
  }

  get busy(): boolean {
    return this.drags.size > 0;
  }

  /** Listens ahead of the camera's controls, so that a press on the character does not orbit. */
  listen(signal: AbortSignal): void {
    const first = { capture: true, passive: false, signal };
    addEventListener("pointerdown", (event) => this.press(event), first);
    addEventListener("pointermove", (event) => this.move(event), first);
    addEventListener("pointerup", (event) => this.release(event), first);
    addEventListener("pointercancel", ({ pointerId }) => this.end(pointerId, true), first);
    addEventListener("pointerout", () => Object.assign(this, { overStage: false }), first);
    addEventListener("wheel", (event) => this.roll(event), first);
    addEventListener("keydown", (event) => this.hearKey(event), first);
    signal.addEventListener("abort", () => {
      this.endAll(true);
      this.figure.tint(new Map());
      this.canvas.style.cursor = "";
    });
  }

  /** Makes the selected parts follow the pointer until a click. False if none is selected. */
  begin(Kind: typeof Move | typeof Rotate): boolean {
    const joints = selected.value.slice(-MOST_AT_ONCE);
    if (!joints.length || !this.current) return false;
    const from = this.pixel ?? this.figure.lens.pixel(this.figure.place(joints[0]));
    this.drags.set(BY_KEY, new Kind(this.figure, "pointer", joints, from));
    return true;
  }

  /** Takes every key while something is held, so that no shortcut acts during a drag. */
  private hearKey(event: KeyboardEvent): void {
    if (!this.busy) return;
    event.stopImmediatePropagation();
    const { key, shiftKey } = event;
    const axis = ["x", "y", "z"].indexOf(key.toLowerCase());
    if (key === "Escape" || key === "Enter") this.endAll(key === "Enter");
    else if (axis >= 0) for (const drag of this.drags.values()) drag.holdTo(axis, shiftKey);
  }

  endAll(keep: boolean): void {
    for (const id of this.drags.keys()) this.end(id, keep);
  }

  update(hands: Pointer[]): void {
    const playing = running.value;
    const { drag, handles, pixel, figure } = this;
    const pointing = this.overStage && !this.busy && !playing ? pixel : undefined;
    if (!this.busy) this.ring = pointing && handles.ringAt(pointing);
    const [spot, bead] = pointing && this.ring === undefined ? this.under(pointing) : [];
    const hovered = spot?.joint;

    const tints = new Map(selected.value.map((joint) => [joint, SELECTED]));
    if (hovered !== undefined && !tints.has(hovered)) tints.set(hovered, HOVERED);
    for (const { joint, side, holding } of hands) {
      if (joint !== null)
        tints.set(joint, COLOURS[side].clone().multiplyScalar(holding ? 0.7 : 0.4));
    }
    figure.tint(tints);
    const calm = !playing && !hands.some(({ holding }) => holding);
    handles.showRings(
      calm && !(drag instanceof Move) ? selected.value.at(-1) : undefined,
      this.ring,
    );
    handles.showHips(calm && (!drag || drag.joints[0] === figure.parts?.hips));
    handles.showPins(pinned.value);
    handles.showGuide(drag);
    const name = hovered === undefined ? "" : figure.parts?.name(hovered);
    handles.showLabel(drag?.words ?? (bead ? `Frame ${bead.frame}` : name) ?? "", pixel);
    const grabbable = spot || bead || this.ring !== undefined;
    this.canvas.style.cursor = drag ? "grabbing" : grabbable ? "grab" : "";
  }

  /** Whether the character on show is the graph's. It is not while another one loads. */
  private get current(): boolean {
    return latest.timeline?.rig === this.figure.character.rig?.id;
  }

  private press(event: PointerEvent): void {
    this.pixel = pixelOf(event);
    if (this.drags.has(BY_KEY)) this.end(BY_KEY, event.button === 0);
    else {
      const drag = event.button === 0 ? this.dragFrom(event) : undefined;
      if (!drag) {
        const onStage = event.target === this.canvas && event.button === 0;
        this.emptyPress = onStage ? this.pixel : undefined;
        return;
      }
      this.drags.set(event.pointerId, drag);
      this.canvas.setPointerCapture(event.pointerId);
    }
    this.emptyPress = undefined;
    event.stopPropagation();
  }

  private dragFrom(event: PointerEvent): Drag | undefined {
    const [{ figure, handles }, { parts }] = [this, this.figure];
    const [pixel, client] = [pixelOf(event), `pointer${event.pointerId}`];
    const move = (joint: number, spot?: Spot) => new Move(figure, client, [joint], pixel, spot);
    const turn = (joint: number, ring = AXES[2]) =>
      Object.assign(new Rotate(figure, client, [joint], pixel), { ring });
    if (!parts || !this.current) return undefined;
    if (event.target === handles.moveHips) return move(parts.hips);
    if (event.target === handles.turnHips) return turn(parts.hips);
    if (event.target !== this.canvas) return undefined;
    const active = selected.value.at(-1);
    this.ring = event.shiftKey ? undefined : handles.ringAt(pixel);
    if (this.ring !== undefined && active !== undefined)
      return turn(active, parts.axes(active)[this.ring]);
    const [spot, bead] = this.under(pixel);
    if (!bead) return spot && move(spot.joint, spot);
    const drag = new Move(figure, client, [bead.joint], pixel, undefined, bead.place);
    drag.stretch = stretchAround(bead.frame);
    seek(keyed.value?.seconds(bead.frame) ?? 0);
    return drag;
  }

  /** What is under a pixel: a motion path's point, unless its own part is there, or else a part. */
  private under(pixel: Vector2): [Spot?, Bead?] {
    const [spot, bead] = [this.figure.spotAt(pixel), this.paths.beadAt(pixel, this.figure.lens)];
    const parent = bead && this.figure.parts?.rig.joints[bead.joint].parent;
    return bead && spot?.joint !== bead.joint && spot?.joint !== parent
      ? [undefined, bead]
      : [spot];
  }

  private move(event: PointerEvent): void {
    this.pixel = pixelOf(event);
    this.overStage =
      event.target === this.canvas && !event.buttons && event.pointerType !== "touch";
    const drag = this.drags.get(event.pointerId) ?? this.drags.get(BY_KEY);
    if (!drag) return;
    // A second button makes no pointerdown.
    if (event.buttons & 2) this.endAll(false);
    else if (drag.moved || this.pixel.distanceTo(drag.from) > SLACK) drag.moveTo(this.pixel);
  }

  private release(event: PointerEvent): void {
    const drag = this.drags.get(event.pointerId);
    if (drag && !drag.moved) {
      // A ring may lie over the part that was meant.
      const under = this.ring === undefined ? undefined : this.figure.spotAt(drag.from);
      const joint = under?.joint ?? drag.joints[0];
      enqueue(() => {
        const kept = event.shiftKey ? selected.value : [];
        return selectParts(
          kept.includes(joint) ? kept.filter((one) => one !== joint) : [...kept, joint],
        );
      });
    } else if (this.emptyPress && this.emptyPress.distanceTo(pixelOf(event)) <= SLACK) {
      if (!event.shiftKey && selected.value.length) selectParts([]);
    }
    this.emptyPress = undefined;
    this.end(event.pointerId, true);
  }

  private roll(event: WheelEvent): void {
    if (!this.busy) return;
    event.preventDefault();
    event.stopPropagation();
    // Shift turns a wheel sideways in some browsers, and some count in lines.
    const pixels = (event.deltaY || event.deltaX) * (event.deltaMode ? 33 : 1);
    for (const drag of this.drags.values()) drag.roll(pixels / 100, event.shiftKey);
  }

  private end(id: number, keep: boolean): void {
    this.drags.get(id)?.end(keep);
    this.drags.delete(id);
  }
}
