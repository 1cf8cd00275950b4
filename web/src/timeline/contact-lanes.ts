import { MathUtils } from "three";
import type { Contacts, Span } from "../clip/protocol";
import { SIDES } from "../protocol";
import { showEach } from "../ui/children";
import { capitalised, el } from "../ui/dom";
import type { Timeline } from "./timeline";

const LIMB_PARTS = {
  Foot: "foot",
  Toes: "toes",
  LowerLeg: "knee",
  Hand: "hand",
  LowerArm: "elbow",
};
const NAMES: Record<string, string> = Object.fromEntries([
  ...SIDES.flatMap((side) =>
    Object.entries(LIMB_PARTS).map(([role, word]) => [side + role, `${side} ${word}`]),
  ),
  ["hips", "hips"],
  ["head", "head"],
]);
const DRAG_PIXELS = 3;

export const PARTS = Object.keys(NAMES);
export const partName = (part: string): string => capitalised(NAMES[part]);
const kindOf = (part: string) =>
  `contact-lane ${SIDES.find((side) => part.startsWith(side)) ?? ""}`;

/** A lane for each part, with a bar wherever it rests. Bars are drawn, dragged and removed. */
export class ContactLanes {
  private readonly names = el("div");
  private readonly tracks = el("div");
  private dragging = false;
  private contacts: Contacts = {};

  constructor(
    private readonly timeline: Timeline,
    private readonly edit: (part: string, spans: Span[]) => void,
  ) {
    timeline.addLane(this.names, this.tracks);
  }

  show(contacts: Contacts): void {
    this.contacts = contacts;
    if (this.dragging) return;
    const parts = Object.keys(contacts);
    showEach(this.names, parts, (part) => el("div", kindOf(part), partName(part)));
    showEach(this.tracks, parts, (part) => this.lane(part)).forEach((lane, at) => {
      const [part, spans] = [parts[at], contacts[parts[at]]];
      const bars = showEach(lane, spans, (span) => this.bar(part, span));
      for (const [number, bar] of bars.entries()) this.place(bar, spans[number]);
    });
  }

  private lane(part: string): HTMLElement {
    const lane = el("div", kindOf(part));
    lane.dataset.part = part;
    lane.onpointerdown = (event) => {
      if (event.target === lane) this.draw(part, lane, event);
    };
    return lane;
  }

  private bar(part: string, span: Span): HTMLElement {
    const [start, end] = span;
    const grips = [el("i", "start"), el("i", "end")];
    const bar = Object.assign(el("div", "contact", ...grips), { tabIndex: 0 });
    const others = () => this.contacts[part].filter(([from, to]) => from !== start || to !== end);
    const remove = () => this.edit(part, others());
    bar.title = `${partName(part)}: ${start.toFixed(2)} to ${end.toFixed(2)} s`;
    bar.ondblclick = remove;
    bar.onpointerdown = (down) => {
      const grabbed = this.timeline.secondsAt(down);
      this.drag(part, bar, down, others, (seconds) => {
        if (down.target === grips[0]) return [Math.min(seconds, end), end];
        if (down.target === grips[1]) return [start, Math.max(seconds, start)];
        const shift = MathUtils.clamp(seconds - grabbed, -start, this.timeline.duration - end);
        return [start + shift, end + shift];
      });
    };
    bar.onkeydown = ({ key }) => {
      if (key === "Delete" || key === "Backspace") remove();
    };
    return bar;
  }

  private draw(part: string, lane: HTMLElement, down: PointerEvent): void {
    const from = this.timeline.secondsAt(down);
    const bar = lane.appendChild(Object.assign(el("div", "contact"), { hidden: true }));
    const others = () => this.contacts[part];
    this.timeline.playhead.seek(from);
    this.drag(part, bar, down, others, (to) => [Math.min(from, to), Math.max(from, to)]);
  }

  private drag(
    part: string,
    bar: HTMLElement,
    down: PointerEvent,
    others: () => Span[],
    spanAt: (seconds: number) => Span,
  ): void {
    if (down.button) return;
    const held = down.currentTarget as HTMLElement;
    let span: Span | undefined;
    this.dragging = true;
    held.setPointerCapture(down.pointerId);
    held.onpointermove = (event) => {
      if (!span && Math.abs(event.clientX - down.clientX) < DRAG_PIXELS) return;
      const seconds = this.timeline.secondsAt(event);
      span = spanAt(seconds);
      this.place(bar, span);
      this.timeline.playhead.seek(seconds); // to see the part at that moment
    };
    held.onlostpointercapture = () => {
      held.onpointermove = held.onlostpointercapture = null;
      this.dragging = false;
      if (span) this.edit(part, merged([...others(), span]));
      this.show(this.contacts);
    };
  }

  private place(bar: HTMLElement, span: Span): void {
    const [start, end] = span.map((seconds) => Math.min(seconds, this.timeline.duration));
    bar.hidden = false;
    bar.style.left = this.timeline.percent(start);
    bar.style.width = this.timeline.percent(end - start);
  }
}

/** In order, to the millisecond, with those that overlap joined. */
function merged(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted(([a], [b]) => a - b)) {
    const [start, end] = span.map((seconds) => Number(seconds.toFixed(3)));
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
