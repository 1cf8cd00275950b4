// What every view of the timeline is made of: lanes under one ruler, and spans on them.
import { computed, effect, signal, useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { actors, bending, latest, recording, showing } from "../editor";
import { drag, dragging } from "../ui/gesture";
import { fps, playhead, seekFrame, span } from "./playhead";
import { Scale } from "./scale";
import { draggedSpan, endOf, type Grip, type Span, snapped } from "./strip-times";

const [SHORTEST, GROWTH] = [5, 5]; // seconds: the ruler's least length, and its steps in a take
const SNAP_PIXELS = 7;

export const lanesBox = signal({ left: 0, width: 600 });
export const zoom = signal<{ zoom?: number; first?: number }>({});
const strips = computed(() =>
  actors.value.flatMap(({ tracks }) => tracks.flatMap((one) => one.strips)),
);
const grown = computed(() =>
  recording.value ? GROWTH * Math.ceil(playhead.value / GROWTH + 0.1) : 0,
);
const wanted = computed(() => {
  if (bending.value || showing.value === "clip") return span.value[1];
  if (showing.value === "take")
    return Math.max(0, ...strips.value.map((one) => one.start - one.first + one.length));
  // Some room to drag a strip into, or to set a key in.
  return Math.max(
    1.15 * Math.max(latest.shot?.end ?? 0, ...strips.value.map(endOf)),
    SHORTEST,
    grown.value,
  );
});
const extent = signal(SHORTEST);
effect(() => {
  if (!dragging.value) extent.value = Math.max(wanted.value, 0.1);
});
showing.subscribe(() => (zoom.value = {}));

export const scale = computed(
  () => new Scale(lanesBox.value.width, extent.value, fps.value, zoom.value),
);
export const secondsAt = ({ clientX }: MouseEvent): number =>
  scale.value.secondsAt(clientX - lanesBox.value.left);

export function scrub(down: PointerEvent): void {
  const move = (event: PointerEvent) => seekFrame(secondsAt(event) * fps.value);
  if (down.button) return;
  move(down);
  drag(down, { move });
}

/** The seconds from a press to the pointer, snapped to marks or frames unless Ctrl is held. */
export function secondsDragged(
  down: MouseEvent,
  event: MouseEvent,
  edges: number[],
  marks: number[],
): number {
  const by = secondsAt(event) - secondsAt(down);
  return event.ctrlKey ? by : snapped(edges, by, marks, SNAP_PIXELS / scale.value.zoom, fps.value);
}

/** The times that a drag snaps to: the playhead, and the ends of all strips but one. */
export const snapMarks = (but?: number): number[] => [
  playhead.value,
  ...strips.value.flatMap((one) => (one.id === but ? [] : [one.start, endOf(one)])),
];

export function Lane(props: {
  head?: ComponentChildren;
  children?: ComponentChildren;
  class?: string;
  style?: string;
  id?: string;
  press?(event: PointerEvent): void;
}) {
  return (
    <div class={`lane ${props.class ?? ""}`} style={props.style} data-lane={props.id}>
      <div class="head">{props.head}</div>
      <div class="body" onPointerDown={props.press ?? scrub}>
        {props.children}
      </div>
    </div>
  );
}

/** The CSS that places an element over a span of time in a lane. */
export const placed = ([start, end]: Span): string =>
  `left: ${scale.value.x(start)}px; width: ${(end - start) * scale.value.zoom}px`;

interface BarProps {
  span: Span;
  label: string;
  class?: string;
  chosen?: boolean;
  children?: ComponentChildren;
  /** Called on a click, or on Enter. */
  choose?(): unknown;
  open?(): unknown;
  remove?(): unknown;
}

/** A span of time with a grip at each end. */
export function Bar(props: BarProps & { grab(down: PointerEvent, grip: Grip): void }) {
  const grip = (which: Grip) => (down: PointerEvent) => props.grab(down, which);
  return (
    <button
      type="button"
      class={`span ${props.class ?? ""}`}
      style={placed(props.span)}
      aria-label={props.label}
      aria-current={props.chosen}
      title={`${props.label}: ${props.span.map((one) => one.toFixed(2)).join(" to ")} s`}
      onPointerDown={grip("middle")}
      onClick={({ detail }) => detail || props.choose?.()}
      onDblClick={props.open}
      onKeyDown={(event) => {
        if (!props.remove || !/^(Delete|Backspace)$/.test(event.key)) return;
        event.preventDefault();
        props.remove();
      }}
    >
      {props.children}
      <i class="start" onPointerDown={grip("start")} />
      <i class="end" onPointerDown={grip("end")} />
    </button>
  );
}

interface SpanEdits {
  set(span: Span): unknown;
  /** Called during a drag. `at` is the time of the end that is dragged. */
  preview?(span: Span, at: number): unknown;
  cancel?(): unknown;
  /** Whether a drag snaps to frames, strips' ends and the playhead. */
  snaps?: boolean;
}

function useSpanDrag({ set, preview, cancel, snaps }: SpanEdits) {
  const held = useSignal<Span | undefined>(undefined);
  const settle = async (reply: unknown) => {
    await reply;
    held.value = undefined;
  };
  const grab = (down: PointerEvent, from: Span, grip: Grip | "either", click?: () => unknown) => {
    const [edges, marks] = [
      { start: [from[0]], end: [from[1]] }[grip as string] ?? from,
      snapMarks(),
    ];
    const move = (event: PointerEvent) => {
      const by = snaps
        ? secondsDragged(down, event, edges, marks)
        : secondsAt(event) - secondsAt(down);
      const moving = grip === "either" ? (by < 0 ? "start" : "end") : grip;
      held.value = draggedSpan(from, moving, by, 1 / fps.value);
      preview?.(held.value, held.value[+(moving === "end")]);
    };
    const end = () => settle(held.value && set(held.value));
    drag(down, { move, end, click, cancel: () => settle(cancel?.()) });
  };
  return [held.value, grab] as const;
}

/** A bar that is moved and trimmed as a plain span. */
export function SpanBar(props: BarProps & SpanEdits) {
  const [held, grab] = useSpanDrag(props);
  return (
    <Bar
      {...props}
      span={held ?? props.span}
      grab={(down, grip) => grab(down, props.span, grip, props.choose)}
    />
  );
}

/** A lane on which a drag draws a new span. */
export function SpanLane(props: Parameters<typeof Lane>[0] & SpanEdits) {
  const [held, grab] = useSpanDrag(props);
  const press = (down: PointerEvent) => {
    const at = Math.max(
      props.snaps ? Math.round(secondsAt(down) * fps.value) / fps.value : secondsAt(down),
      0,
    );
    grab(down, [at, at], "either", () => seekFrame(at * fps.value));
  };
  return (
    <Lane {...props} class={`draws ${props.class}`} press={press}>
      {props.children}
      {held && <i class="span" style={placed(held)} />}
    </Lane>
  );
}

export type Brush = CanvasRenderingContext2D;
/** The colours of a selected key and of any other. */
export const [ACCENT, PLAIN] = ["#f0b45f", "#d9d2c6"];
export const LABEL_FONT = "10px Inter, system-ui, sans-serif";

/** A canvas that fills its lane, and is repainted whenever a signal that `paint` reads changes. */
export function Picture({
  paint,
  label,
}: {
  paint(brush: Brush, width: number, height: number): void;
  label: string;
}) {
  const [canvas, size] = [useRef<HTMLCanvasElement>(null), useSignal([0, 0])];
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(([{ contentRect }]) => {
      size.value = [contentRect.width, contentRect.height];
    });
    watcher.observe(canvas.current as Element);
    return () => watcher.disconnect();
  }, []);
  useSignalEffect(() => {
    const [width, height] = size.value;
    const brush = width && canvas.current?.getContext("2d");
    if (!brush) return;
    Object.assign(brush.canvas, {
      width: width * devicePixelRatio,
      height: height * devicePixelRatio,
    });
    brush.scale(devicePixelRatio, devicePixelRatio);
    brush.fillStyle = brush.strokeStyle = getComputedStyle(brush.canvas).color;
    paint(brush, width, height);
  });
  return <canvas ref={canvas} aria-label={label} />;
}
