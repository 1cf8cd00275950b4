import type { Timeline } from "../timeline/timeline";
import { el, iconButton } from "../ui/dom";
import type { LayersRemote } from "./remote";

const GRIP = 8; // pixels from an end within which it is taken
const SHORTEST = 0.1; // seconds

type Span = [number, number];

/** The range that recording replaces: drag one out, drag its ends, or type them. */
export class PunchLane {
  private readonly ends = ["Punch in", "Punch out"].map((ariaLabel) =>
    Object.assign(el("input"), { type: "number", min: "0", step: "any", ariaLabel }),
  );
  private readonly clear = iconButton("close", "Clear the punch", () => this.remote.use("punch"));
  private readonly range = el("div", "range", el("i"));
  private readonly hint = el("small", "", "Drag here to record only a part");
  private readonly track = el("div", "punch-lane", this.hint, this.range);
  private punch: Span | null = null;
  private anchor?: number;

  constructor(
    private readonly remote: LayersRemote,
    private readonly timeline: Timeline,
  ) {
    const [start, end] = this.ends;
    const name = el("div", "punch-lane", el("span", "", "Punch"), start, "–", end, this.clear);
    timeline.addLane(name, this.track);
    start.onchange = end.onchange = () =>
      this.send([start.valueAsNumber || 0, end.valueAsNumber || remote.length]);
    this.track.onpointerdown = (event) => this.take(event);
    this.track.onpointermove = (event) => this.drag(event);
    this.track.onpointerup = (event) => {
      const span = this.drag(event);
      if (span && span[1] - span[0] > SHORTEST) this.send(span);
      else this.show(this.punch);
    };
    this.track.onlostpointercapture = () => Object.assign(this, { anchor: undefined });
    let heard = "";
    remote.onChange(({ punch }) => {
      name.hidden = this.track.hidden = !remote.length;
      name.inert = this.track.inert = remote.recording;
      const now = `${punch} ${remote.length} ${timeline.duration}`;
      if (now !== heard) this.show(punch, document.activeElement);
      [this.punch, heard] = [punch, now];
    });
    remote.connection.on("notice", () => this.show(this.punch));
  }

  private take(event: PointerEvent): void {
    const here = this.timeline.secondsAt(event);
    const reach = (GRIP * this.timeline.duration) / this.track.clientWidth;
    const near = this.punch?.findIndex((end) => Math.abs(end - here) < reach) ?? -1;
    this.anchor = this.punch && near >= 0 ? this.punch[1 - near] : here;
    this.track.setPointerCapture(event.pointerId);
  }

  private drag(event: PointerEvent): Span | undefined {
    if (this.anchor === undefined) return undefined;
    const here = this.timeline.secondsAt(event);
    const span: Span = [Math.min(here, this.anchor), Math.max(here, this.anchor)];
    this.show(span);
    return span;
  }

  private send([start, end]: Span): void {
    this.remote.use("punch", { start, end });
  }

  /** What is being `typed` in is left alone, or the echo of one end would wipe the other. */
  private show(span: Span | null, typed?: Element | null): void {
    [this.range.hidden, this.hint.hidden, this.clear.disabled] = [!span, Boolean(span), !span];
    const [start, end] = span ?? [0, this.remote.length];
    this.range.style.left = this.timeline.percent(start);
    this.range.style.width = this.timeline.percent(end - start);
    for (const [at, seconds] of [start, end].entries()) {
      if (this.ends[at] !== typed) this.ends[at].value = seconds.toFixed(2);
    }
  }
}
