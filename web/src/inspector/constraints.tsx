// Constraints between actors: the buttons and dialogs that add one, and the panel that adjusts it.
import { actorOf, actors, edit, isObject, latest, transaction } from "../editor";
import type { Actor, Constraint } from "../generated";
import { titleOf } from "../timeline/parts";
import { playhead } from "../timeline/playhead";
import { Button, Buttons, Choice, Hint, NumberField, Panel, Slider } from "../ui/controls";
import { openDialog, Submit, useForm } from "../ui/dialog";
import type { Option } from "../ui/menu";

const HANDS = ["rightHand", "leftHand"];
const partOptions = (parts: string[]) => parts.map((part): Option => [part, titleOf(part)]);
const others = (wanted: (one: Actor) => boolean) =>
  actors.value.filter(wanted).map(({ id, name }): Option => [`${id}`, name]);

export function ConstraintButtons({ actor }: { actor: Actor }) {
  const { id, kind, constraints } = actor;
  const canHold =
    kind === "prop"
      ? others((one) => one.kind === "character")
      : others((one) => one.kind === "prop");
  return (
    <Buttons>
      {kind !== "camera" && canHold.length > 0 && (
        <Button
          title="Attach a prop to a character from the playhead on. A second hold hands it over"
          act={() => askToHold(actor)}
        >
          {kind === "prop" ? "Give to…" : "Hold…"}
        </Button>
      )}
      {constraints.some((one) => one.kind === "hold") && (
        <Button
          title="End the hold at the playhead"
          act={() => edit("shot/put_down", { prop: `${id}` })}
        >
          Put down
        </Button>
      )}
      {kind === "character" && actors.value.length > 1 && (
        <Button
          title="Keep a hand or a foot on a prop or on another actor"
          act={() => askToFollow(actor, "reach")}
        >
          Reach…
        </Button>
      )}
      {actors.value.length > 1 && (
        <Button act={() => askToFollow(actor, "look_at")}>Look at…</Button>
      )}
      {kind === "character" && (
        <Button
          title="Follow a target with the eyes, and partly with the head"
          act={() => askToGaze(actor)}
        >
          Gaze…
        </Button>
      )}
    </Buttons>
  );
}

const startsNow = () =>
  `It begins at the playhead, ${playhead.peek().toFixed(2)} s. Drag its bar to change when.`;

function askToHold(from: Actor): void {
  const [holders, props] = ["character", "prop"].map((kind) => others((one) => one.kind === kind));
  const chosen = (among: Option[]) => (among.find(([id]) => id === `${from.id}`) ?? among[0])[0];
  openDialog("Hold a prop", ({ close }) => {
    const [given, field] = useForm({
      actor: chosen(holders),
      prop: chosen(props),
      part: HANDS[0],
      snap: true,
    });
    return (
      <>
        <Choice label="Who" options={holders} {...field("actor")} />
        <Choice label="Prop" options={props} {...field("prop")} />
        <Choice label="With" options={partOptions([...HANDS, "head", "hips"])} {...field("part")} />
        <Choice
          label="Grip"
          options={[
            [true, "In the hand"],
            [false, "From where it is"],
          ]}
          {...field("snap")}
        />
        <Hint>{startsNow()}</Hint>
        <Submit service="keyframe_recorder/shot/hold" given={given} done={close}>
          Hold
        </Submit>
      </>
    );
  });
}

function askToFollow(from: Actor, kind: "reach" | "look_at"): void {
  const [targets, reaches] = [others((one) => one.id !== from.id), kind === "reach"];
  openDialog(reaches ? "Reach for" : "Look at", ({ close }) => {
    const [{ target, target_part, part, snap }, field] = useForm({
      target: targets[0][0],
      target_part: reaches ? HANDS[0] : "head",
      part: HANDS[0],
      snap: true,
    });
    const hasParts = !isObject(actorOf(Number(target)));
    const given = {
      actor: `${from.id}`,
      target,
      ...(hasParts && { target_part }),
      ...(reaches && { part, snap }),
    };
    return (
      <>
        {reaches && (
          <Choice
            label="With"
            options={partOptions([...HANDS, "rightFoot", "leftFoot"])}
            {...field("part")}
          />
        )}
        <Choice label="Target" options={targets} {...field("target")} />
        {hasParts && (
          <Choice
            label="Its part"
            options={partOptions(["head", ...HANDS, "rightUpperArm", "leftUpperArm", "hips"])}
            {...field("target_part")}
          />
        )}
        {reaches && (
          <Choice
            label="Touch"
            options={[
              [true, "On the target"],
              [false, "From where it is"],
            ]}
            {...field("snap")}
          />
        )}
        <Hint>{startsNow()}</Hint>
        <Submit service={`keyframe_recorder/shot/${kind}`} given={given} done={close}>
          {reaches ? "Reach" : "Look"}
        </Submit>
      </>
    );
  });
}

function askToGaze(from: Actor): void {
  const targets: Option[] = [...others((one) => one.id !== from.id), [`${from.id}`, "Itself"]];
  openDialog("Gaze at", ({ close }) => {
    const [{ target, target_part }, field] = useForm({
      target: targets[0][0],
      target_part: "head",
    });
    const parts = target === `${from.id}` ? HANDS : ["head", ...HANDS];
    const part = parts.includes(target_part) ? target_part : parts[0];
    const hasParts = !isObject(actorOf(Number(target)));
    const given = { actor: `${from.id}`, target, ...(hasParts && { target_part: part }) };
    return (
      <>
        <Choice label="Target" options={targets} {...field("target")} />
        {hasParts && (
          <Choice
            label="Its part"
            options={partOptions(parts)}
            {...field("target_part")}
            value={part}
          />
        )}
        <Hint>{startsNow()}</Hint>
        <Submit service="keyframe_recorder/shot/gaze" given={given} done={close}>
          Gaze
        </Submit>
      </>
    );
  });
}

export function constraintWords({ kind, part, target }: Constraint): string {
  const name = actorOf(target)?.name;
  if (kind === "hold") return `Held by ${name}`;
  if (kind === "gaze") return `Gazes at ${name}`;
  return kind === "reach" ? `${titleOf(part)} on ${name}` : `Looks at ${name}`;
}

export function ConstraintPanel({ constraint }: { constraint: Constraint }) {
  const { id, start, end, fade, weight, snap, kind, head, seed } = constraint;
  const { preview, commit } = transaction("shot/adjust_constraint", { constraint: id });
  const remove = (
    <Button
      icon="delete"
      label="Delete the constraint"
      act={() => edit("shot/delete_constraint", { constraint: id })}
    />
  );
  return (
    <Panel title={constraintWords(constraint)} aside={remove}>
      <NumberField label="From" unit="s" value={start} set={(start) => commit({ start })} />
      <NumberField
        label="Until"
        unit="s"
        value={end ?? Math.max(latest.shot?.end ?? 0, start)}
        set={(end) => commit({ end })}
      />
      <NumberField label="Fade over" unit="s" value={fade} set={(fade) => commit({ fade })} />
      {kind !== "hold" && (
        <Slider
          label="Weight"
          range={[0, 1, 0.05]}
          value={weight}
          preview={(weight) => preview({ weight })}
          set={(weight) => commit({ weight })}
        />
      )}
      {kind === "gaze" && (
        <>
          <Slider
            label="Head"
            title="How much of the turn the head makes. The eyes do the rest"
            range={[0, 1, 0.05]}
            value={head}
            preview={(head) => preview({ head })}
            set={(head) => commit({ head })}
          />
          <NumberField
            label="Seed"
            title="Another number gives other blinks and small eye movements"
            value={seed}
            set={(seed) => commit({ seed })}
          />
        </>
      )}
      {(kind === "hold" || kind === "reach") && (
        <Buttons>
          <Button
            title="When this is off, the two stay as far apart as they began"
            on={snap}
            act={() => commit({ snap: !snap })}
          >
            Bring the two together
          </Button>
        </Buttons>
      )}
    </Panel>
  );
}
