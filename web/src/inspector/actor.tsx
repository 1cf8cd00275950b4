// The inspector's panel for an actor.
import {
  type Arguments,
  actorOf,
  actors,
  edit,
  editShot,
  freePlace,
  isObject,
  latest,
  shot,
  transaction,
} from "../editor";
import type { Actor, Constraint, Placement } from "../generated";
import { placementOf } from "../scene/placements";
import { isKeyed } from "../scene/placer";
import { cast } from "../studio";
import { titleOf } from "../timeline/parts";
import { playhead } from "../timeline/playhead";
import {
  Button,
  Buttons,
  Choice,
  Hint,
  type Item,
  MenuButton,
  Note,
  NumberField,
  Panel,
  Slider,
  TextField,
} from "../ui/controls";
import { ask, Submit, useForm } from "../ui/dialog";
import { chooseFiles } from "../ui/files";
import type { Option } from "../ui/menu";

type Place = Arguments<"shot/place">;

/** The menu of what can be added to an actor's tracks. */
export function addItems({ id }: Actor): Item[] {
  const actor = `${id}`;
  const takes = latest.project?.takes.toReversed() ?? [];
  return [
    ["Keys", () => edit("shot/add_keys", { actor, additive: false })],
    ["Keys that add to the motion", () => edit("shot/add_keys", { actor, additive: true })],
    ["Empty track", () => edit("shot/add_track", { actor })],
    ["Clip from a file…", () => chooseFiles("strip")],
    ...takes.map(
      (take): Item => [take.name, () => edit("shot/add_strip", { actor, take: `${take.id}` })],
    ),
  ];
}

export async function addCamera(): Promise<void> {
  if (await editShot("shot/add_actor", { kind: "camera", ...cast.viewpoint(), roll: 0 }))
    cast.toggleCamera();
}

export function ActorPanel({ actor }: { actor: Actor }) {
  const { id, kind, name } = actor;
  const which = { actor: `${id}` };
  const more: Item[] = [
    [
      "Add another like it",
      () => edit("shot/add_actor", { like: `${id}`, ...(kind === "character" && freePlace()) }),
    ],
    ["Flatten its tracks to one strip", () => edit("shot/flatten", which)],
    ["Delete from the shot", () => edit("shot/delete_actor", which)],
  ];
  const { own, all = [] } = latest.puppets ?? {};
  const puppets = all.filter((one) => one !== own).map((one): Option => [one, one]);
  return (
    <Panel title={kind} aside={<MenuButton icon="more" label={`More for ${name}`} items={more} />}>
      <TextField
        label="Name"
        value={name}
        set={(name) => edit("shot/rename_actor", { ...which, name })}
      />
      <PlaceFields actor={actor} />
      {kind === "character" && puppets.length > 0 && (
        <Choice
          label="Performer"
          options={[["", "This studio"], ...puppets]}
          value={latest.shot?.links[id] ?? ""}
          set={(puppet) => edit("shot/link", { ...which, puppet })}
        />
      )}
      <Note>{latest.shot?.problems[id]}</Note>
      {kind === "camera" && (
        <Buttons>
          <Button
            title="Put it where you are looking from"
            disabled={cast.through.value === id}
            act={() => moveToView(actor)}
          >
            Move to this view
          </Button>
          <Button
            title="Videos and exports use it"
            on={shot.value?.camera === id}
            act={() => edit("shot/adjust", { camera: `${id}` })}
          >
            Shot's camera
          </Button>
        </Buttons>
      )}
      <ConstraintButtons actor={actor} />
    </Panel>
  );
}

async function moveToView(actor: Actor): Promise<void> {
  const moved = await edit("shot/place", {
    actor: `${actor.id}`,
    key: isKeyed(actor),
    ...cast.viewpoint(),
  });
  if (moved) cast.through.value = actor.id;
}

/** The fields of an actor's placement or, once it has keys, of its transform at the playhead. */
function PlaceFields({ actor }: { actor: Actor }) {
  const key = isKeyed(actor);
  const place = key ? placementOf(cast.placeOf(actor)) : actor.placement;
  const set = (values: Place) => edit("shot/place", { actor: `${actor.id}`, key, ...values });
  const field = (name: keyof Placement, label: string, unit: string) => (
    <NumberField
      bare
      label={label}
      title={label}
      unit={unit}
      value={place[name]}
      set={(value) => set({ [name]: value })}
    />
  );
  const lens = (key && cast.poseOf(actor)?.field_of_view) || actor.field_of_view;
  return (
    <>
      <div class="row triple">
        <span>Place</span>
        {field("x", "Forward", "x")}
        {field("y", "Left", "y")}
        {field("z", "Up", "z")}
      </div>
      <div class="row triple">
        <span>Turn</span>
        {field("heading", "Heading", "°")}
        {isObject(actor) && field("pitch", "Pitch", "°")}
        {isObject(actor) && field("roll", "Roll", "°")}
      </div>
      {actor.kind === "prop" && (
        <NumberField
          label="Size"
          unit="×"
          value={actor.scale}
          set={(scale) => set({ scale, key: false })}
        />
      )}
      {actor.kind === "camera" && (
        <NumberField
          label="Field of view"
          unit="°"
          value={lens}
          set={(field_of_view) => set({ field_of_view })}
        />
      )}
      {isObject(actor) && (
        <Buttons>
          <Button
            title="Once it has a key, moving it makes more (I)"
            act={() => set({ key: true })}
          >
            Key it here
          </Button>
        </Buttons>
      )}
    </>
  );
}

const HANDS = ["rightHand", "leftHand"];
const partOptions = (parts: string[]) => parts.map((part): Option => [part, titleOf(part)]);
const others = (wanted: (one: Actor) => boolean) =>
  actors.value.filter(wanted).map(({ id, name }): Option => [`${id}`, name]);

function ConstraintButtons({ actor }: { actor: Actor }) {
  const { id, kind, constraints } = actor;
  const canHold =
    kind === "prop"
      ? others((one) => one.kind === "character")
      : others((one) => one.kind === "prop");
  return (
    <Buttons>
      {kind !== "camera" && canHold.length > 0 && (
        <Button
          title="From the playhead on. A second hold is a hand-over"
          act={() => askToHold(actor)}
        >
          {kind === "prop" ? "Give to…" : "Hold…"}
        </Button>
      )}
      {constraints.some((one) => one.kind === "hold") && (
        <Button title="At the playhead" act={() => edit("shot/put_down", { prop: `${id}` })}>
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
        <Button title="Its eyes lead, and its head follows" act={() => askToGaze(actor)}>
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
  ask("Hold a prop", ({ close }) => {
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
  ask(reaches ? "Reach for" : "Look at", ({ close }) => {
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
  ask("Gaze at", ({ close }) => {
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
            title="The head's share. The eyes do the rest"
            range={[0, 1, 0.05]}
            value={head}
            preview={(head) => preview({ head })}
            set={(head) => commit({ head })}
          />
          <NumberField
            label="Seed"
            title="Of its blinks and saccades"
            value={seed}
            set={(seed) => commit({ seed })}
          />
        </>
      )}
      {(kind === "hold" || kind === "reach") && (
        <Buttons>
          <Button
            title="Otherwise they stay as far apart as they began"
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
