// The controls for recording in layers: which parts are armed, and the punch range.
import { computed } from "@preact/signals";
import { actor, edit, isObject, latest, recording } from "../editor";
import type { Layering } from "../generated";
import { Button, Choice, type Item, MenuButton, NumberField, useDraft } from "../ui/controls";
import { numbers } from "../ui/menu";
import { SpanBar, SpanLane } from "./lanes";
import { colourOf, movingJoints, titleOf, toggled } from "./parts";
import type { Span } from "./strip-times";

// The transport updates ten times a second. Comparing as text skips updates that change nothing.
const told = computed(() => JSON.stringify({ ...latest.transport?.layering, playhead: 0 }));
export const layering = computed<Partial<Layering>>(() => JSON.parse(told.value));

const posedText = computed(() => JSON.stringify(latest.timeline?.parts ?? []));
const posed = computed<string[]>(() => JSON.parse(posedText.value));

/** A switch for each part of the selected actor, and a list of its joints. */
export function PartSwitches(props: { parts: string[]; set(parts: string[]): unknown }) {
  // A second press may come before the answer to the first, and must add to it.
  const { shown: parts, commit: set } = useDraft({ value: props.parts, set: props.set });
  const offered = layering.value.offered ?? posed.value;
  const rig = isObject(actor.value) ? undefined : latest.rig;
  const joints = movingJoints(rig).map(
    (at): Item => [rig?.joints[at].name ?? "", () => set([...parts, `#${at}`])],
  );
  return (
    <fieldset class="parts" disabled={recording.value}>
      {[...new Set([...offered, ...parts])].map((part) => (
        <Button
          key={part}
          style={`--side: ${colourOf([part])}`}
          on={parts.includes(part)}
          act={() => set(toggled(parts, part, offered))}
        >
          <i class="dot" />
          {isObject(actor.value) ? actor.value?.name : titleOf(part)}
        </Button>
      ))}
      {rig && (
        <MenuButton items={joints} title="Add a joint, with all the joints below it">
          Joint
        </MenuButton>
      )}
    </fieldset>
  );
}

export function Arming() {
  const { armed = [], punch, fade = 0 } = layering.value;
  const [start, end] = punch ?? [];
  return (
    <div class="group arming">
      <h2 title="Choose the parts to perform. The others play back as you record">Arm</h2>
      <PartSwitches parts={armed} set={(parts) => edit("layers/arm", { parts })} />
      <Choice
        label="Fade"
        title="The time over which each edge of a new strip is blended"
        options={numbers([0, 0.1, 0.25, 0.5, 1, fade], " s")}
        disabled={recording.value}
        value={fade}
        set={(fade) => edit("layers/punch", { start, end, fade })}
      />
    </div>
  );
}

/** The range that recording covers: drag one out, drag its ends, or type them. */
export function PunchLane() {
  const { punch } = layering.value;
  const [start, end] = punch ?? [0, latest.shot?.end ?? 0];
  const set = ([start, end]: Span) => edit("layers/punch", { start, end });
  const head = (
    <>
      <span>Punch</span>
      <NumberField bare label="Punch in" value={start} set={(to) => set([to, end])} />
      <NumberField bare label="Punch out" value={end} set={(to) => set([start, to])} />
      <Button
        icon="close"
        label="Clear the punch"
        disabled={!punch}
        act={() => edit("layers/punch")}
      />
    </>
  );
  return (
    <SpanLane class="punch" head={head} set={set} snaps>
      {punch ? (
        <SpanBar label="Punch" span={punch} set={set} snaps />
      ) : (
        <small>Drag here to record over only part of the shot</small>
      )}
    </SpanLane>
  );
}
