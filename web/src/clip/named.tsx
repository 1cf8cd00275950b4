// The lead character's named clips, for a game engine.
import { useSignal } from "@preact/signals";
import { type Arguments, edit, latest, shot } from "../editor";
import type { NamedClip } from "../generated";
import { playhead, seek } from "../timeline/playhead";
import { Button, Buttons, Choice, Hint, NumberField, Panel, Row, TextField } from "../ui/controls";
import { useForm } from "../ui/dialog";
import { exportWith } from "../ui/jobs";
import { numbers } from "../ui/menu";
import { count } from "../ui/words";

type Format = NonNullable<Arguments<"clips/export">["format"]>;

const seconds = ({ start, end }: NamedClip) => `${(end - start).toFixed(1)} s`;

export function NamedClips() {
  const clips = latest.project?.named_clips ?? [];
  const chosen = useSignal<number | undefined>(undefined);
  const open = clips.find(({ id }) => id === chosen.value) ?? clips.at(-1);
  const add = (
    <Button
      icon="add"
      label="Make an engine clip"
      title="Make a clip of the selected strip, or else of the whole shot"
      act={() => edit("clips/add").then(() => (chosen.value = undefined))}
    />
  );
  return (
    <Panel id="named-clips" title="Clips for an engine" aside={add}>
      {clips.map((one) => (
        <div key={one.id} class="group">
          <Button style="flex: auto" on={one === open} act={() => (chosen.value = one.id)}>
            {one.name} <small>{one.loop === "no" ? seconds(one) : "loop"}</small>
          </Button>
          <Button
            icon="delete"
            label={`Delete the clip ${one.name}`}
            act={() => edit("clips/delete", { clip: `${one.id}` })}
          />
        </div>
      ))}
      {open && <Fields key={open.id} clip={open} />}
      {open && <Exporting clips={clips.length} />}
    </Panel>
  );
}

function Fields({ clip }: { clip: NamedClip }) {
  const set = (values: Arguments<"clips/adjust">) =>
    edit("clips/adjust", { clip: `${clip.id}`, ...values });
  const elsewhere = latest.shot?.shots.find(({ id }) => id === clip.shot && id !== shot.value?.id);
  return (
    <>
      <TextField label="Called" value={clip.name} set={(name) => set({ name })} />
      <NumberField label="From" unit="s" value={clip.start} set={(start) => set({ start })} />
      <NumberField label="Until" unit="s" value={clip.end} set={(end) => set({ end })} />
      {elsewhere ? (
        <Row label="In">
          <Button class="link" act={() => edit("shot/switch", { shot: `${elsewhere.id}` })}>
            {elsewhere.name}
          </Button>
        </Row>
      ) : (
        <Buttons>
          <Button title="Start the clip at the playhead" act={() => set({ start: playhead.value })}>
            From here
          </Button>
          <Button title="End the clip at the playhead" act={() => set({ end: playhead.value })}>
            Until here
          </Button>
          <Button title="Move the playhead to the clip's start" act={() => seek(clip.start)}>
            Go to it
          </Button>
        </Buttons>
      )}
      <Choice<NamedClip["loop"]>
        label="Loop"
        options={[
          ["no", "No"],
          ["whole", "The whole range"],
          ["left", "A stride, from the left foot"],
          ["right", "A stride, from the right foot"],
        ]}
        value={clip.loop}
        set={(loop) => set({ loop })}
      />
      <Choice<NamedClip["travel"]>
        label="Travel"
        options={[
          ["root", "On the root bone"],
          ["hips", "On the hips"],
          ["none", "In place"],
        ]}
        value={clip.travel}
        set={(travel) => set({ travel })}
      />
      <Choice
        label="Tolerance"
        options={[[0, "Automatic"], ...numbers([0.5, 1, 2, 5, 10, 20], " mm")]}
        value={clip.tolerance}
        set={(tolerance) => set({ tolerance })}
      />
    </>
  );
}

function Exporting({ clips }: { clips: number }) {
  const [given, field] = useForm({ format: "glb" as Format, each: false, only: false });
  const each = given.each || given.format === "vrma";
  return (
    <>
      <Choice<Format>
        label="Write as"
        options={[
          ["glb", "GLB"],
          ["fbx", "FBX"],
          ["vrma", "VRM Animation"],
        ]}
        {...field("format")}
      />
      <Choice
        label="Files"
        options={[
          ["all", "One, with the model's own clips too", given.format === "vrma"],
          ["only", "One, with these alone", given.format === "vrma"],
          ["each", "One each, in a zip"],
        ]}
        value={each ? "each" : given.only ? "only" : "all"}
        set={(way) => [field("each").set(way === "each"), field("only").set(way === "only")]}
      />
      <Buttons>
        <Button class="primary" act={() => exportWith("clips/export", { ...given, each })}>
          Export {count(clips, "clip")}
        </Button>
      </Buttons>
      <Hint>Each clip starts at the origin, and lists its footsteps and its speed.</Hint>
    </>
  );
}
