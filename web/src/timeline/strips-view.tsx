// The timeline's Strips view, and the lane that trims a take.
import { useSignal } from "@preact/signals";
import { Fragment } from "preact";
import { useEffect, useRef } from "preact/hooks";
import {
  actor,
  actors,
  chooseTool,
  edit,
  inspected,
  isInspected,
  isObject,
  latest,
  select,
  shownTake,
  strip,
  transaction,
} from "../editor";
import type { Actor, Constraint, Strip, Track } from "../generated";
import { addItems } from "../inspector/actor";
import { constraintWords } from "../inspector/constraints";
import { Button, MenuButton } from "../ui/controls";
import { drag } from "../ui/gesture";
import { rounded } from "../ui/words";
import { keysStrip } from "./keys";
import { KeyLane } from "./keys-view";
import { Bar, Lane, placed, SpanBar, scale, secondsDragged, snapMarks } from "./lanes";
import { colourOf } from "./parts";
import { fps, seek } from "./playhead";
import { endOf, type Grip, type Span, type Timing, trimmed } from "./strip-times";

/** The selected actor's tracks, top one first, and one summary lane for each other actor. */
export const StripsView = () => (
  <>
    {actors.value.map((one) => (
      <Fragment key={one.id}>
        <ActorLane actor={one} />
        {one === actor.value && <Tracks actor={one} />}
      </Fragment>
    ))}
  </>
);

function ActorLane({ actor: one }: { actor: Actor }) {
  const [open, anchor] = [one === actor.value, useRef<HTMLElement>(null)];
  useEffect(() => {
    if (open) anchor.current?.closest(".lane")?.scrollIntoView({ block: "start" });
  }, [open]);
  const head = (
    <>
      <Button icon={one.kind} class="name" on={open} act={() => select(one)}>
        <span ref={anchor}>{one.name}</span>
      </Button>
      {open && <MenuButton icon="add" label={`Add to ${one.name}`} items={addItems(one)} />}
    </>
  );
  const spans = [
    ...one.tracks.flatMap(({ strips }) => strips.map((each) => placed([each.start, endOf(each)]))),
    ...one.constraints.map((each) => placed(spanOf(one, each))),
  ];
  const advice = isObject(one)
    ? "Move it on the stage and press I to key it, or arm it and press R to record"
    : "Press R to record it, or add a take, a clip or keys with +";
  return (
    <Lane class="actor" head={head}>
      {!open && spans.map((style, at) => <i key={at} class="summary" style={style} />)}
      {open && !spans.length && <small>{advice}</small>}
    </Lane>
  );
}

const Tracks = ({ actor: one }: { actor: Actor }) => (
  <>
    {one.constraints.map((each) => (
      <ConstraintLane key={each.id} constraint={each} span={spanOf(one, each)} />
    ))}
    {one.tracks.toReversed().map((track) => (
      <Fragment key={track.id}>
        <TrackLane actor={one} track={track} />
        {isObject(one) && track.strips.includes(keysStrip.value as Strip) && <KeyLane name="" />}
      </Fragment>
    ))}
  </>
);

function TrackLane({ actor: one, track }: { actor: Actor; track: Track }) {
  const { id, name, muted, solo, strips } = track;
  const head = (
    <>
      <Button
        class="name"
        on={isInspected("track", id)}
        act={() => (inspected.value = { kind: "track", id })}
      >
        <span>{name}</span>
      </Button>
      <Button
        label={`Mute ${name}`}
        on={muted}
        act={() => edit("shot/adjust_track", { track: `${id}`, mute: !muted })}
      >
        M
      </Button>
      <Button
        label={`Solo ${name}`}
        on={solo}
        act={() => edit("shot/adjust_track", { track: `${id}`, solo: !solo })}
      >
        S
      </Button>
    </>
  );
  const silent = muted || (!solo && one.tracks.some((each) => each.solo));
  return (
    <Lane
      class={silent ? "track muted" : "track"}
      id={`${id}`}
      style={`--side: ${colourOf(track.parts)}`}
      head={head}
    >
      {strips.map((each, at) => (
        <StripBar
          key={each.id}
          actor={one}
          track={track}
          strip={each}
          before={strips[at - 1]}
          after={strips[at + 1]}
        />
      ))}
    </Lane>
  );
}

function StripBar(props: {
  actor: Actor;
  track: Track;
  strip: Strip;
  before?: Strip;
  after?: Strip;
}) {
  const { track, before, after } = props;
  const held = useSignal<Partial<Timing>>({});
  const shown = { ...props.strip, ...held.value };
  const [start, end] = [shown.start, endOf(shown)];
  const choose = () => select(props.actor, props.strip);
  const grab = (down: PointerEvent, grip: Grip) => {
    const [from, marks] = [props.strip, snapMarks(props.strip.id)];
    const edges = { start: [start], middle: [start, end], end: [end] }[grip];
    const moving = transaction("shot/adjust_strip", { strip: `${from.id}` });
    // The strip stays in its lane until it is dropped, as moving its element would end the drag.
    let onto: string | undefined;
    const move = (event: PointerEvent) => {
      const by = secondsDragged(down, event, edges, marks);
      const lane = document
        .elementsFromPoint(event.clientX, event.clientY)
        .find((one) => one.matches(".track"));
      onto = grip === "middle" ? (lane as HTMLElement | undefined)?.dataset.lane : undefined;
      for (const one of document.querySelectorAll(".track"))
        one.classList.toggle("onto", one === lane && !!onto && onto !== `${track.id}`);
      held.value =
        grip === "middle"
          ? { start: Math.max(start + by, 0) }
          : trimmed(from, grip, edges[0] + by, 1 / fps.value, event.altKey);
      moving.preview(held.value);
    };
    const settle = async (reply: Promise<unknown>) => {
      await reply;
      document.querySelector(".onto")?.classList.remove("onto");
      held.value = {};
    };
    if (!down.button) choose();
    drag(down, {
      move,
      end: () =>
        settle(moving.commit({ ...held.value, track: onto === `${track.id}` ? undefined : onto })),
      cancel: () => settle(moving.discard()),
    });
  };
  const { zoom } = scale.value;
  const rise = zoom * Math.max(shown.fade_in, before ? endOf(before) - start : 0);
  const fall = zoom * Math.max(shown.fade_out, after ? end - after.start : 0);
  const top = `${100 - 100 * track.weight}%`;
  const lap = (zoom * (shown.last - shown.first)) / shown.speed;
  const problem = latest.shot?.problems[shown.id];
  const notes = [
    shown.speed !== 1 && `${rounded(shown.speed)}× speed`,
    shown.repeats !== 1 && `${rounded(shown.repeats, 1)} times`,
    shown.mirror && "mirrored",
    latest.shot?.loading.includes(shown.id) && "loading…",
    problem,
  ];
  const open = async () => shown.source.type === "keys" && chooseTool("pose");
  return (
    <Bar
      class={problem ? "strip failed" : "strip"}
      label={shown.name}
      span={[start, end]}
      chosen={strip.value?.id === shown.id}
      {...{ grab, choose, open }}
    >
      <b
        style={`clip-path: polygon(0 100%, ${rise}px ${top}, calc(100% - ${fall}px) ${top}, 100% 100%); --lap: ${lap}px; --skip: ${(-zoom * shown.skip) / shown.speed}px`}
      />
      <span>{[shown.name, ...notes].filter(Boolean).join(" · ")}</span>
    </Bar>
  );
}

/** The span of a constraint's bar. A hold ends where the next hold begins. */
function spanOf({ constraints }: Actor, { kind, start, end }: Constraint): Span {
  const later = constraints.filter(
    (one) => kind === "hold" && one.kind === kind && one.start > start,
  );
  return [
    start,
    Math.min(end ?? Math.max(scale.value.extent, start), ...later.map((one) => one.start)),
  ];
}

function ConstraintLane({ constraint, span }: { constraint: Constraint; span: Span }) {
  const [{ id }, words] = [constraint, constraintWords(constraint)];
  const choose = () => (inspected.value = { kind: "constraint", id });
  const { preview, commit, discard } = transaction("shot/adjust_constraint", {
    constraint: id,
  });
  // A constraint with no end stays so, unless its end is dragged.
  const times = ([start, end]: number[]) =>
    constraint.end === null && (end === span[1] || end >= scale.value.extent)
      ? { start }
      : { start, end };
  const head = (
    <Button class="name" on={isInspected("constraint", id)} act={choose}>
      <span>{words}</span>
    </Button>
  );
  return (
    <Lane class="constraint" head={head}>
      <SpanBar
        snaps
        label={words}
        span={span}
        chosen={isInspected("constraint", id)}
        choose={choose}
        preview={(to) => preview(times(to))}
        set={(to) => commit(times(to))}
        cancel={discard}
      >
        <span>{words}</span>
      </SpanBar>
    </Lane>
  );
}

/** A take's whole length, where it is in the shot. The ends of its bar trim it. */
export function TakeLane() {
  const take = shownTake.value;
  if (!take) return null;
  const [whole, { begins }] = [(take.end - take.start) / 1e9, take];
  const [first, last] = take.trim ?? [0, whole];
  const set = (span: number[]) => {
    const [start, end] = span.map((one) => Math.min(Math.max(one - begins, 0), whole));
    return edit("trim", { take: `${take.id}`, start, end });
  };
  return (
    <Lane class="take tall" head={<span>{take.name}</span>}>
      <i class="summary" style={placed([begins, begins + whole])} />
      <SpanBar
        label={`Trim of ${take.name}`}
        span={[begins + first, begins + last]}
        set={set}
        preview={(_, at) => seek(at)}
      />
    </Lane>
  );
}
