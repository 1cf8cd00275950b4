import { type Arguments, actor, chooseTool, edit, strip as selected, transaction } from "../editor";
import type { Strip, Track } from "../generated";
import { PartSwitches } from "../timeline/arming";
import { Button, Buttons, Choice, NumberField, Panel, Slider, TextField } from "../ui/controls";

export const StripTools = () =>
  selected.value && (
    <>
      <Button
        icon="split"
        label="Split the strip"
        title="Split the strip at the playhead (S)"
        act={() => edit("shot/split_strip")}
      />
      <Button
        icon="copy"
        label="Duplicate the strip"
        title="Duplicate the strip (Shift+D)"
        act={() => edit("shot/duplicate_strip")}
      />
      <Button
        icon="delete"
        label="Delete the strip"
        title="Delete the strip (X)"
        act={() => edit("shot/delete_strip")}
      />
    </>
  );

export function StripPanel({ strip }: { strip: Strip }) {
  const which = { strip: `${strip.id}` };
  const set = (values: Arguments<"shot/adjust_strip">) =>
    edit("shot/adjust_strip", { ...which, ...values });
  const values = { ...strip, ...strip.placement };
  const field = (
    name: keyof typeof values & keyof Parameters<typeof set>[0],
    label: string,
    unit: string,
  ) => (
    <NumberField
      bare
      label={label}
      title={label}
      unit={unit}
      value={values[name] as number}
      set={(value) => set({ [name]: value })}
    />
  );
  const tracks = actor.value?.tracks ?? [];
  const isKeys = strip.source.type === "keys";
  return (
    <Panel title={`Strip of ${strip.source.type === "keys" ? "keys" : `a ${strip.source.type}`}`}>
      <TextField label="Name" value={strip.name} set={(name) => set({ name })} />
      <div class="row triple">
        <span title="Its start in the shot, its speed and its repeats">Plays</span>
        {field("start", "Start", "s")}
        {field("speed", "Speed", "×")}
        {field("repeats", "Repeats", "↻")}
      </div>
      <div class="row triple">
        <span title="The part of its source that is used">Source</span>
        {field("first", "From", "s")}
        {field("last", "To", "s")}
      </div>
      <div class="row triple">
        <span>Fade</span>
        {field("fade_in", "Fade in", "in")}
        {field("fade_out", "Fade out", "out")}
      </div>
      {!strip.follows && (
        <div class="row triple">
          <span title="Moves the strip's motion over the floor, from the actor's own place">
            Offset
          </span>
          {field("x", "Forward", "x")}
          {field("y", "Left", "y")}
          {field("heading", "Heading", "°")}
        </div>
      )}
      {tracks.length > 1 && (
        <Choice
          label="Track"
          options={tracks.map(({ id, name }) => [`${id}`, name])}
          value={`${tracks.find((one) => one.strips.includes(strip))?.id}`}
          set={(track) => set({ track })}
        />
      )}
      <Buttons>
        <Button
          title="Start from where the previous strip leaves the actor"
          on={strip.follows}
          act={() => set({ follows: !strip.follows })}
        >
          Follow on
        </Button>
        <Button on={strip.mirror} act={() => set({ mirror: !strip.mirror })}>
          Mirror
        </Button>
      </Buttons>
      <Buttons>
        <Button act={() => (isKeys ? chooseTool("pose") : edit("shot/reduce", which))}>
          {isKeys ? "Edit keys" : "Reduce to keys"}
        </Button>
        {(strip.reduced || strip.flattened.length > 0) && (
          <Button
            title="Go back to the motion that it was reduced, cleaned or flattened from"
            act={() => edit("shot/restore", which)}
          >
            Restore
          </Button>
        )}
      </Buttons>
    </Panel>
  );
}

export function TrackPanel({ track }: { track: Track }) {
  const { id, name, weight, parts, additive, hold } = track;
  const { preview, commit } = transaction("shot/adjust_track", { track: `${id}` });
  const tracks = actor.value?.tracks ?? [];
  const place = tracks.indexOf(track);
  const remove = (
    <Button
      icon="delete"
      label="Delete the track"
      act={() => edit("shot/delete_track", { track: `${id}` })}
    />
  );
  // A track covers the whole body or some parts, so choosing either drops the other.
  const mask = (chosen: string[]) => {
    const some = chosen.filter((one) => one !== "body");
    return commit({
      parts:
        some.length && (parts.includes("body") || some.length === chosen.length) ? some : ["body"],
    });
  };
  return (
    <Panel title="Track" aside={remove}>
      <TextField label="Name" value={name} set={(name) => commit({ name })} />
      <Slider
        label="Weight"
        range={[0, 1, 0.05]}
        words={(one) => `${Math.round(100 * one)}%`}
        value={weight}
        preview={(weight) => preview({ weight })}
        set={(weight) => commit({ weight })}
      />
      <PartSwitches parts={parts} set={mask} />
      <Buttons>
        <Button
          title="Add this track to those below, in place of replacing them"
          on={additive}
          act={() => commit({ additive: !additive })}
        >
          Additive
        </Button>
        <Button
          title="Keep the nearest pose before, between and after the strips"
          on={hold}
          act={() => commit({ hold: !hold })}
        >
          Hold
        </Button>
        <Button
          title="Move the track up. A higher track overrides those below"
          disabled={place === tracks.length - 1}
          act={() => commit({ place: place + 1 })}
        >
          Raise
        </Button>
        <Button disabled={!place} act={() => commit({ place: place - 1 })}>
          Lower
        </Button>
      </Buttons>
    </Panel>
  );
}
