// The one timeline panel: a bar, a ruler, a playhead, and the lanes of whichever view is chosen.
import { computed, effect, signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { AudioLane } from "../audio/waveform";
import {
  actor,
  bending,
  clipOpen,
  edit,
  inspected,
  latest,
  posing,
  recording,
  set,
  showing,
  toggleRecording,
  tool,
  transportState,
} from "../editor";
import { StripTools } from "../inspector/strip";
import { Button, Choice, NumberField, Segments } from "../ui/controls";
import { drag } from "../ui/gesture";
import { numbers } from "../ui/menu";
import { timecode } from "../ui/words";
import { Arming, PunchLane } from "./arming";
import { ClipTools, ClipView, clipKeys } from "./clip-view";
import { CurveEditor, CurveTools, panValues, zoomValues } from "./curves-view";
import { choose, framesOf, keyed, keys, keysStrip } from "./keys";
import { KeyLane, KeyTools } from "./keys-view";
import { type Brush, LABEL_FONT, Lane, lanesBox, Picture, placed, scale, zoom } from "./lanes";
import { frame, jump, playhead, running, seekFrame, span, togglePlaying } from "./playhead";
import { subject } from "./range";
import { CleaningLanes } from "./range-lanes";
import { secondsOf, sheet } from "./sheet";
import { valueRange } from "./sheet-edits";
import { DopeSheet, SheetTools } from "./sheet-view";
import { endOf } from "./strip-times";
import { StripsView, TakeLane } from "./strips-view";

interface View {
  Lanes: FunctionComponent;
  Tools?: FunctionComponent;
  /** The times that Previous and Next go to. */
  marks(): number[];
}

const keyTimes = () => framesOf(keys.value).map((one) => keyed.value?.seconds(one) ?? 0);
const sheetTimes = () => {
  const { keys = {}, curves = [] } = sheet.value ?? {};
  const frames = curves.flatMap((curve) => curve.keys.map(({ frame }) => frame));
  return [...[...Object.values(keys).flat(), ...frames].map(secondsOf), ...span.value];
};
const VIEWS = {
  strips: {
    Lanes: StripsView,
    Tools: StripTools,
    marks: () => [
      ...(actor.value?.tracks.flatMap(({ strips }) =>
        strips.flatMap((one) => [one.start, endOf(one)]),
      ) ?? []),
      ...(actor.value?.constraints.flatMap(({ start, end }) => [start, end ?? start]) ?? []),
      ...(actor.value?.kind === "character" ? [] : keyTimes()),
      ...span.value,
    ],
  },
  keys: {
    Lanes: () => <KeyLane tall name={bending.value ? "Shapes" : (keysStrip.value?.name ?? "")} />,
    Tools: KeyTools,
    marks: keyTimes,
  },
  sheet: { Lanes: DopeSheet, Tools: SheetTools, marks: sheetTimes },
  curves: { Lanes: CurveEditor, Tools: CurveTools, marks: sheetTimes },
  take: { Lanes: TakeLane, marks: () => span.value },
  clip: { Lanes: ClipView, Tools: ClipTools, marks: () => clipKeys.value },
} satisfies Record<string, View>;

const CHOICES = [
  ["strips", "Strips", "Each actor's tracks, and the motion on them"],
  ["keys", "Keys", "The selected actor's keys, in one row"],
  ["sheet", "Dope sheet", "The keys of each part and joint"],
  ["curves", "Curves", "The motion of each channel, as a graph"],
] satisfies [keyof typeof VIEWS, string, string?][];
const choices = computed(() =>
  CHOICES.filter(([view]) => view === "strips" || (view === "keys" ? keyed.value : subject.value)),
);
const chosenView = signal<keyof typeof VIEWS>("strips");
tool.subscribe((one) => {
  if (!/sheet|curves/.test(chosenView.value)) chosenView.value = one === "pose" ? "keys" : "strips";
});
chosenView.subscribe(() => choose([]));
/** The timeline's present view. While live there is none, and only the record bar shows. */
export const viewName = computed<keyof typeof VIEWS | undefined>(() => {
  if (bending.value) return "keys";
  if (showing.value === "shot")
    return choices.value.find(([view]) => view === chosenView.value)?.[0] ?? "strips";
  return showing.value === "live" ? undefined : showing.value;
});
export const inSheet = computed(() => /sheet|curves/.test(viewName.value ?? ""));
export const jumpToMark = (way: 1 | -1) =>
  viewName.value && jump(VIEWS[viewName.value].marks(), way);

/** Where the pointer last was, while it is over the lanes. */
export const hovering: { at?: PointerEvent } = {};

export function TimelinePanel() {
  if (!viewName.value) return clipOpen.value ? null : <LiveBar />;
  const { Lanes, Tools }: View = VIEWS[viewName.value];
  const performing = showing.value === "shot" && tool.value === "perform" && !inSheet.value;
  return (
    <section id="timeline" class={`panel ${viewName.value}`} aria-label="Timeline">
      <div class="group bar">
        {(performing || showing.value === "take") && <RecordButton />}
        <Transport />
        {performing && <CountIn />}
        <div class="group tools">{Tools && <Tools />}</div>
        {showing.value === "shot" && choices.value.length > 1 && (
          <Segments
            bare
            label="View"
            value={viewName.value}
            set={(view) => (chosenView.value = view)}
            options={choices.value}
          />
        )}
        {!bending.value && !(tool.value === "pose" && showing.value === "shot") && (
          <Button
            icon="close"
            label="Back to live"
            title="Back to live (Esc)"
            disabled={recording.value}
            act={() => edit("stop")}
          />
        )}
      </div>
      {performing && <Arming />}
      <div
        class="lanes"
        onWheel={roll}
        onPointerDownCapture={pan}
        onPointerMove={(at) => (hovering.at = at)}
        onPointerLeave={() => (hovering.at = undefined)}
      >
        <Ruler />
        {!recording.value && (!performing || inspected.value?.kind === "strip") && (
          <CleaningLanes />
        )}
        <div class="scroller">
          {performing && <PunchLane />}
          <Lanes />
          <AudioLane />
        </div>
        <Overlay />
      </div>
    </section>
  );
}

function LiveBar() {
  const { seconds = 0, automatic } = latest.transport ?? {};
  return (
    <section
      id="timeline"
      class="panel group live"
      aria-label="Timeline"
      hidden={!latest.transport}
    >
      <RecordButton />
      <time>{timecode(transportState.value === "recording" ? seconds : 0)}</time>
      <CountIn />
      <Button
        title="Record whenever hands are in view"
        on={automatic}
        act={() => set({ automatic: !automatic })}
      >
        Hands-free
      </Button>
      <Button
        title="Arrange takes, perform in layers, and add actors"
        disabled={recording.value}
        act={() => edit("shot/open")}
      >
        Shot
      </Button>
    </section>
  );
}

const RecordButton = () => (
  <Button
    class="record"
    title="Start or stop recording (R, or Start on a gamepad)"
    act={toggleRecording}
  >
    <i class="dot" />
    {{ counting: "Cancel", recording: "Stop" }[transportState.value as string] ?? "Record"}
  </Button>
);

const countIn = computed(() => latest.transport?.count_in ?? 0);
const CountIn = () => (
  <Choice
    label="Count-in"
    options={numbers([0, 1, 2, 3, 5, 10, countIn.value], " s")}
    value={countIn.value}
    set={(count_in) => set({ count_in })}
  />
);

const [speed, loop] = [
  computed(() => latest.transport?.speed ?? 1),
  computed(() => latest.timeline?.loop),
];
const clock = computed(() => `${Math.max(playhead.value, 0).toFixed(2)} s`);
const FrameField = () => (
  <NumberField bare label="Frame" title="Frame" value={Math.max(frame.value, 0)} set={seekFrame} />
);

function Transport() {
  const thing = viewName.value === "strips" || viewName.value === "take" ? "edge" : "key";
  const setSpeed = async (speed: number) => {
    const paused = !running.value;
    if ((await edit("shot/play", { speed })) && paused) await edit("shot/pause");
  };
  return (
    <fieldset class="group" disabled={recording.value}>
      <Button
        icon="previous"
        class="repeats"
        label={`Previous ${thing}`}
        act={() => jumpToMark(-1)}
      />
      <Button
        icon={running.value ? "pause" : "play"}
        label={running.value ? "Pause" : "Play"}
        act={togglePlaying}
      />
      <Button icon="next" class="repeats" label={`Next ${thing}`} act={() => jumpToMark(1)} />
      {posing.value && (
        <Button icon="loop" label="Loop" on={loop.value} act={() => set({ loop: !loop.value })} />
      )}
      <FrameField />
      <time>{clock}</time>
      {viewName.value === "strips" && (
        <Choice
          bare
          label="Speed"
          title="Play and record in slow motion"
          options={numbers([0.25, 0.5, 0.75, 1, speed.value], "×")}
          value={speed.value}
          set={setSpeed}
        />
      )}
    </fieldset>
  );
}

const Ruler = () => (
  <Lane class="ruler">
    <Picture label="The ruler" paint={paintRuler} />
  </Lane>
);

function paintRuler(brush: Brush, width: number, height: number): void {
  const { extent, first, zoom, isWhole } = scale.value;
  Object.assign(brush, { font: LABEL_FONT, textAlign: "center" });
  for (const { x, label } of scale.value.ticks()) {
    brush.globalAlpha = label ? 1 : 0.35;
    brush.fillRect(Math.round(x) - 0.5, height - (label ? 7 : 4), 1, 7);
    brush.fillText(label, x, 12);
  }
  if (!isWhole)
    brush.fillRect((width * first) / extent, 0, Math.max(width ** 2 / zoom / extent, 8), 2);
}

const needle = computed(
  () => `translate: ${Math.round(scale.value.x(Math.max(playhead.value, 0)))}px`,
);
effect(() => {
  const [x, shown] = [scale.peek().x(playhead.value), scale.peek()];
  if (!shown.isWhole && (x < 0 || x > shown.width)) zoom.value = shown.panned(x - shown.width / 10);
});

/** The playhead, and shade over what lies outside the part that plays. */
function Overlay() {
  const [element, [first, last]] = [useRef<HTMLDivElement>(null), span.value];
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(([{ target }]) => {
      const { left, width } = target.getBoundingClientRect();
      lanesBox.value = { left, width };
    });
    watcher.observe(element.current as Element);
    return () => watcher.disconnect();
  }, []);
  return (
    <div class="overlay" ref={element} data-seconds={scale.value.extent}>
      {first < last && last < Infinity && <i class="range" style={placed(span.value)} />}
      <i class="needle" style={needle} />
    </div>
  );
}

/** The wheel zooms and pans the lanes. Over their headers, it is left to scroll them. */
function roll(event: WheelEvent): void {
  const { deltaX, deltaY, deltaMode, shiftKey, clientX } = event;
  const [unit, x] = [deltaMode ? 33 : 1, clientX - lanesBox.value.left];
  if (x < 0) return;
  event.preventDefault();
  if (event.ctrlKey && viewName.value === "curves") {
    zoomValues(Math.exp((-deltaY * unit) / 400), event);
    return;
  }
  const sideways = shiftKey || Math.abs(deltaX) > Math.abs(deltaY);
  zoom.value = sideways
    ? scale.value.panned((deltaX || deltaY) * unit)
    : scale.value.zoomed(Math.exp((-deltaY * unit) / 400), x);
}

function pan(down: PointerEvent): void {
  const [from, values] = [scale.value, valueRange.value];
  if (down.button !== 1) return;
  down.preventDefault();
  const move = ({ clientX, clientY }: PointerEvent) => {
    zoom.value = from.panned(down.clientX - clientX);
    if (viewName.value === "curves") panValues(values, clientY - down.clientY);
  };
  drag(down, { move }, "button");
}
