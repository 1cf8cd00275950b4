// The timeline's lanes for cleaning up: the range, a speed curve, and the faults that were found.
import { computed, signal, useSignal } from "@preact/signals";
import { actor, edit, isObject, latest } from "../editor";
import type { Finding } from "../generated";
import { Button, type Item, MenuButton } from "../ui/controls";
import { drag } from "../ui/gesture";
import { capitalised, rounded } from "../ui/words";
import { speedAt } from "./curve-maths";
import {
  ACCENT,
  type Brush,
  LABEL_FONT,
  Lane,
  Picture,
  placed,
  SpanBar,
  SpanLane,
  scale,
  secondsAt,
} from "./lanes";
import { titleOf } from "./parts";
import { fps, playhead, seekFrame } from "./playhead";
import { clean, drawSpeeds, ownStrips, parts, range, speeds, subject, within } from "./range";
import type { Span } from "./strip-times";

const OCTAVES = 2; // of speed, on either side of the lane's middle
const [REACH, LABEL_PIXELS, MOST_ROWS] = [9, 46, 3];

export const FIND_FAULTS = "Look for sliding feet, popping knees, jitter and other faults";

const MENU: Item[] = [
  ["Smooth", () => clean("smooth")],
  ["Plant", () => clean("plant")],
  ["Mirror", () => clean("mirror")],
  ["Reverse", () => clean("reverse")],
  ["Exaggerate", () => clean("exaggerate")],
  ["Tone down", () => clean("exaggerate", { amount: 0.7 })],
  ["Overlap", () => clean("overlap")],
  ["Physics", () => clean("physics")],
  ["Speed curve…", drawSpeeds],
  ["Trim", () => clean("trim")],
];

export const CleaningLanes = () =>
  subject.value && (
    <>
      {findings.value && <FindingsLane />}
      {speeds.value && <SpeedLane />}
      <RangeLane />
    </>
  );

function RangeLane() {
  const set = ([start, end]: Span) => {
    range.value = [start, end];
    const isInside = start < playhead.value && playhead.value < end;
    return isInside || seekFrame((fps.value * (start + end)) / 2);
  };
  const names = parts.value.map(nameOf).join(", ") || "Whole body";
  const head = (
    <>
      <MenuButton
        class="name"
        title={`${names}, over the range or else the whole strip`}
        items={MENU}
      >
        Clean up
      </MenuButton>
      {!isObject(actor.value) && (
        <Button title={FIND_FAULTS} act={() => edit("shot/check")}>
          Find faults
        </Button>
      )}
      <Button
        icon="close"
        label="Deselect the range"
        disabled={!range.value}
        act={() => (range.value = undefined)}
      />
    </>
  );
  return (
    <SpanLane class="cleaned" head={head} set={set} snaps>
      {range.value ? (
        <>
          <SpanBar snaps label="Range" span={range.value} set={set}>
            <span>{names}</span>
          </SpanBar>
          <Stretcher span={range.value} />
        </>
      ) : (
        <small>{names}: drag here to choose a range</small>
      )}
    </SpanLane>
  );
}

const nameOf = (part: string): string => {
  const joint = part.startsWith("#") ? latest.rig?.joints[Number(part.slice(1))] : undefined;
  return titleOf(joint ? joint.role || joint.name : part.replace("UpperLeg", "Leg"));
};

/** A grip after the range's end. Dragging it retimes the range to end there. */
function Stretcher({ span: [start, end] }: { span: Span }) {
  const held = useSignal<number | undefined>(undefined);
  const stretch = () => ((held.value ?? end) - start) / (end - start);
  const press = (down: PointerEvent) =>
    drag(down, {
      move(event) {
        const frames = Math.round((secondsAt(event) - secondsAt(down)) * fps.value);
        held.value = Math.max(end + frames / fps.value, start + (end - start) / 20);
      },
      async end() {
        await clean("retime", { stretch: stretch() });
        held.value = undefined;
      },
      cancel: () => (held.value = undefined),
    });
  return (
    <>
      {held.value && <i class="box" style={placed([start, held.value])} />}
      <b
        class="stretcher"
        title="Drag to retime the range"
        style={`left: ${scale.value.x(held.value ?? end)}px`}
        onPointerDown={press}
      >
        {held.value ? `${rounded(stretch())}× as long` : "↔"}
      </b>
    </>
  );
}

const fractionOf = (speed: number) => 0.5 - (0.42 * Math.log2(speed)) / OCTAVES;

function SpeedLane() {
  const apply = async () => {
    const speed = speeds.value?.map((point) => point.join(":"));
    if (await clean("retime", { speed })) speeds.value = undefined;
  };
  const head = (
    <>
      <span title="Click to add a point, drag to move it, and double-click to remove it">
        Speed
      </span>
      <Button act={apply}>Retime</Button>
      <Button icon="close" label="Discard the speed curve" act={() => (speeds.value = undefined)} />
    </>
  );
  return (
    <Lane class="speed" head={head} press={pressSpeeds}>
      <Picture label="The speed curve" paint={paintSpeeds} />
    </Lane>
  );
}

let lastClick = { at: 0, seconds: 0 };

function pressSpeeds(down: PointerEvent): void {
  const [before, box] = [
    speeds.value ?? [],
    (down.currentTarget as Element).getBoundingClientRect(),
  ];
  if (!subject.value || down.button) return;
  const [first, last] = within(subject.value, range.value);
  const held = before.find(([at]) => Math.abs(at - secondsAt(down)) * scale.value.zoom < REACH);
  const others = before.filter((one) => one !== held);
  const move = (event: PointerEvent) => {
    const seconds = rounded(Math.min(Math.max(secondsAt(event), first), last), 3);
    const octaves = ((0.5 - (event.clientY - box.top) / box.height) * OCTAVES) / 0.42;
    const speed = Math.round(20 * 2 ** Math.min(Math.max(octaves, -3.3), 3.3)) / 20;
    const points = others.filter(([at]) => at !== seconds);
    speeds.value = [...points, [seconds, speed] as Span].sort(([a], [b]) => a - b);
  };
  const click = () => {
    const isDouble = held?.[0] === lastClick.seconds && down.timeStamp < lastClick.at + 500;
    if (isDouble && others.length) speeds.value = others;
    lastClick = { at: down.timeStamp, seconds: held?.[0] ?? -1 };
  };
  if (!held) move(down);
  drag(down, { move, click, cancel: () => (speeds.value = before) });
}

function paintSpeeds(brush: Brush, width: number, height: number): void {
  const [points, shown] = [speeds.value, scale.value];
  if (!points || !subject.value) return;
  const [left, right] = within(subject.value, range.value).map((one) => shown.x(one));
  brush.fillStyle = "#ffffff22";
  brush.fillRect(0, height / 2, width, 1);
  for (let x = Math.max(left, 0); x <= Math.min(right, width); x += 2)
    brush.lineTo(x, height * fractionOf(speedAt(points, shown.secondsAt(x))));
  brush.fillStyle = brush.strokeStyle = ACCENT;
  brush.font = LABEL_FONT;
  brush.stroke();
  for (const [seconds, speed] of points) {
    const [x, y] = [shown.x(seconds), height * Math.min(Math.max(fractionOf(speed), 0.05), 0.95)];
    brush.fillRect(x - 3, y - 3, 6, 6);
    brush.fillText(`${speed}×`, x + 5, y + (speed > 1 ? 12 : -5));
  }
}

type Found = Finding & { strip: number };

/** The faults in the selected actor's strips, or undefined until one has been checked. */
const findings = computed<Found[] | undefined>(() => {
  const checked = ownStrips.value.filter(({ id }) => latest.shot?.findings[id]);
  const found = checked.flatMap(({ id }) =>
    (latest.shot?.findings[id] ?? []).map((one) => ({ ...one, strip: id })),
  );
  return checked.length ? found.sort((a, b) => a.start - b.start) : undefined;
});
const picked = signal("");
const keyOf = ({ kind, part, start, strip }: Found) => [kind, part, start, strip].join();

export const sizeOf = ({ size, unit }: Finding) =>
  `${Math.round(size)}${unit === "mm" ? " mm" : "°"}`;
export const faultOf = ({ kind }: Finding) => capitalised(kind.replaceAll("_", " "));
export const mend = ({ tool, arguments: given }: Finding, strip: number) =>
  edit(`shot/clean/${tool}`, { strip: `${strip}`, ...given });

function FindingsLane() {
  const [all, shown, ends] = [findings.value ?? [], scale.value, [] as number[]];
  const chosen = all.find((one) => keyOf(one) === picked.value);
  const inSight = all.filter(
    (one) => shown.x(one.end) > -LABEL_PIXELS && shown.x(one.start) < shown.width,
  );
  const marks = inSight.map((one) => {
    const [left, free] = [shown.x(one.start), ends.findIndex((end) => end <= shown.x(one.start))];
    const row = free >= 0 ? free : Math.min(ends.length, MOST_ROWS - 1);
    ends[row] = Math.max(shown.x(one.end), left + LABEL_PIXELS) + 2;
    const go = () => {
      picked.value = keyOf(one);
      return seekFrame((fps.value * (one.start + one.end)) / 2);
    };
    return (
      <Button
        key={keyOf(one)}
        class={`fault ${one.kind}`}
        style={`${placed([one.start, one.end])}; top: ${15 * row}px`}
        label={`${faultOf(one)}, ${nameOf(one.part)}, ${sizeOf(one)}`}
        on={one === chosen}
        act={go}
      >
        {sizeOf(one)}
      </Button>
    );
  });
  const head = chosen ? (
    <>
      <span>
        {faultOf(chosen)}
        <small>{`${nameOf(chosen.part)}, ${sizeOf(chosen)}`}</small>
      </span>
      <Button class="mend" title="Fix this fault" act={() => mend(chosen, chosen.strip)}>
        {capitalised(chosen.tool)}
      </Button>
    </>
  ) : (
    <span>{all.length ? `Faults: ${all.length}. Click one` : "No faults found"}</span>
  );
  return (
    <Lane class={all.length ? "faults tall" : "faults"} head={head}>
      <div onPointerDown={(event) => event.stopPropagation()}>{marks}</div>
    </Lane>
  );
}
