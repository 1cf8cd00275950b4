// The inspector's panel for an actor.

import { MathUtils } from "three";
import { type Arguments, edit, editShot, freePlace, isObject, latest, shot } from "../editor";
import type { Actor, Placement } from "../generated";
import { placementOf } from "../scene/placements";
import { isKeyed } from "../scene/placer";
import { cast, stage } from "../studio";
import {
  Button,
  Buttons,
  Choice,
  type Item,
  MenuButton,
  Note,
  NumberField,
  Panel,
  TextField,
} from "../ui/controls";
import { chooseFiles } from "../ui/files";
import type { Option } from "../ui/menu";
import { ConstraintButtons } from "./constraints";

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
  const lens = cast.through.value
    ? { field_of_view: MathUtils.degToRad(stage.eye.fov) }
    : { roll: 0 };
  if (await editShot("shot/add_actor", { kind: "camera", ...cast.viewpoint(), ...lens }))
    cast.through.value = latest.shot?.selected ?? undefined;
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
            title="Move this camera to where you are looking from"
            disabled={cast.through.value === id}
            act={() => moveToView(actor)}
          >
            Move to this view
          </Button>
          <Button
            title="Use this camera for videos and exports"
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
          label="Scale"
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
            title="Key it at the playhead (I). Once it has a key, moving it makes more"
            act={() => set({ key: true })}
          >
            Key it here
          </Button>
        </Buttons>
      )}
    </>
  );
}
