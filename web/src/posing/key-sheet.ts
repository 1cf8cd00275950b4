import { FrameView } from "../timeline/frame-view";
import { el } from "../ui/dom";
import { HEIGHT, LANE, paint, RULER } from "./key-painter";
import { KeySelection, type Shift } from "./key-selection";
import type { TimelineRemote } from "./remote";

const REACH = 9; // pixels from a key
const SLACK = 3; // and those that a click may wander

interface Gesture {
  move(x: number, event: PointerEvent): void;
  end?(): void;
}

/** The ruler and the keys: scrubbing, selecting, moving, zooming and panning. */
export class KeySheet {
  readonly element = Object.assign(el("canvas", "sheet"), { ariaLabel: "The ruler and the keys" });
  readonly selection: KeySelection;
  /** Called when the selection, or a move that is under way, changes. */
  onChange = () => {};
  shift?: Shift;
  readonly view = new FrameView();
  private gesture?: Gesture;
  private box?: [number, number];
  private pointerX?: number;
  private cursor = 0;
  private stale = true;

  constructor(private readonly remote: TimelineRemote) {
    const { element } = this;
    this.selection = new KeySelection(remote, () => this.changed());
    remote.onChange(() => Object.assign(this, { stale: true }));
    new ResizeObserver(() => this.changed()).observe(element);
    element.onpointerdown = (event) => this.press(event);
    element.onpointermove = (event) => this.move(event);
    element.onpointerup = () => this.end(true);
    element.onpointercancel = () => this.end(false);
    element.onpointerleave = () => {
      this.pointerX = undefined;
      this.end(false);
    };
    element.oncontextmenu = (event) => event.preventDefault();
    element.addEventListener("wheel", (event) => this.roll(event), { passive: false });
  }

  get busy(): boolean {
    return this.gesture !== undefined;
  }

  /** The keys follow the pointer until a click. False if it is elsewhere. */
  begin(copy: boolean): boolean {
    if (this.pointerX !== undefined) this.gesture = this.shifting(this.pointerX, copy);
    return this.busy;
  }

  end(keep: boolean): void {
    if (keep) this.gesture?.end?.();
    this.gesture = this.shift = this.box = undefined;
    this.changed();
  }

  showAll(): void {
    this.view.zoom(0, 0);
    this.changed();
  }

  update(): void {
    if (!this.stale || !this.selection.keys.length) return;
    this.stale = false;
    const { element, view, selection, shift, box } = this;
    const { frame, length, fps } = this.remote.state;
    view.resize(element.clientWidth, length);
    if (frame !== this.cursor) view.reveal(frame);
    this.cursor = frame;
    element.width = view.width * devicePixelRatio;
    element.height = HEIGHT * devicePixelRatio;
    const brush = element.getContext("2d") as CanvasRenderingContext2D;
    brush.scale(devicePixelRatio, devicePixelRatio);
    const keys = shift
      ? selection.shifted(shift)
      : { keys: selection.keys, chosen: selection.frames };
    paint(brush, { view, fps, cursor: frame, box, ...keys });
  }

  private press(event: PointerEvent): void {
    if (this.gesture) {
      this.end(event.button === 0);
      return;
    }
    if (event.button > 1) return;
    const { offsetX: x, offsetY: y } = event;
    const key = this.keyAt(x);
    this.element.setPointerCapture(event.pointerId);
    if (event.button === 1) this.gesture = this.panning(x, -1);
    else if (y < RULER) this.gesture = { move: (to) => this.remote.seek(this.view.frameAt(to)) };
    else if (y > LANE)
      this.gesture = this.panning(x, (this.view.length * this.view.scale) / this.view.width);
    else this.gesture = key === undefined ? this.boxing(event) : this.holding(key, event);
    this.move(event);
  }

  private move(event: PointerEvent): void {
    const { offsetX: x, offsetY: y } = event;
    this.pointerX = x;
    if (event.buttons & 2) this.end(false);
    if (this.gesture) {
      this.gesture.move(x, event);
      this.changed();
    } else {
      const onKey = y < LANE && this.keyAt(x) !== undefined;
      this.element.style.cursor = y < RULER ? "ew-resize" : onKey ? "grab" : "";
    }
  }

  private panning(from: number, gain: number): Gesture {
    let before = from;
    return {
      move: (x) => {
        this.view.pan((x - before) * gain);
        before = x;
      },
    };
  }

  /** A click goes to the key, and a drag moves it with the others that are selected. */
  private holding(key: number, { offsetX, shiftKey }: PointerEvent): Gesture {
    const { selection } = this;
    const before = [...selection.frames];
    const had = selection.frames.has(key);
    if (!had) selection.choose(shiftKey ? [...before, key] : [key]);
    const drag = this.shifting(offsetX, key === 0 && selection.frames.size === 1);
    return {
      move: (x, event) => (this.shift || Math.abs(x - offsetX) > SLACK) && drag.move(x, event),
      end: () => {
        if (this.shift) drag.end?.();
        else if (!shiftKey) {
          selection.choose([key]);
          this.remote.seek(key);
        } else if (had) selection.choose(before.filter((frame) => frame !== key));
      },
    };
  }

  private shifting(from: number, copying: boolean): Gesture {
    const start = this.view.frameAt(from);
    return {
      move: (x, { altKey, ctrlKey }) => {
        const copy = copying || altKey || ctrlKey;
        // Only a copy may land on the key at 0, which it would replace.
        const earliest = (copy ? 0 : 1) - (this.selection.movable(copy)[0]?.frame ?? 0);
        this.shift = { by: Math.max(Math.round(this.view.frameAt(x) - start), earliest), copy };
      },
      end: () => this.shift && this.selection.shift(this.shift),
    };
  }

  private boxing({ offsetX: from, shiftKey }: PointerEvent): Gesture {
    const { selection, view } = this;
    const kept = shiftKey ? [...selection.frames] : [];
    return {
      move: (x) => {
        if (this.box || Math.abs(x - from) > SLACK) this.box = [from, x];
        const within = (frame: number) => (view.x(frame) - from) * (view.x(frame) - x) < 0;
        selection.choose([...kept, ...selection.keys.map(({ frame }) => frame).filter(within)]);
      },
      end: () => this.box || shiftKey || this.remote.seek(view.frameAt(from)),
    };
  }

  private keyAt(x: number): number | undefined {
    const gap = (frame: number) => Math.abs(this.view.x(frame) - x);
    const near = this.selection.keys.map(({ frame }) => frame).filter((one) => gap(one) < REACH);
    return near.sort((a, b) => gap(a) - gap(b))[0];
  }

  private roll(event: WheelEvent): void {
    event.preventDefault();
    const { deltaX, deltaY, deltaMode, shiftKey, offsetX } = event;
    const unit = deltaMode ? 33 : 1;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) this.view.pan((deltaX || deltaY) * unit);
    else this.view.zoom(Math.exp((-deltaY * unit) / 400), offsetX);
    this.changed();
  }

  private changed(): void {
    this.stale = true;
    this.onChange();
  }
}
