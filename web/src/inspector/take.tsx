import { edit, editShot, latest, shownTake } from "../editor";
import type { Take } from "../generated";
import { togglePlaying } from "../timeline/playhead";
import { Button, Buttons, Choice, Hint, NumberField, Panel, TextField } from "../ui/controls";
import { openDialog, Submit, useForm } from "../ui/dialog";
import { exportWith } from "../ui/jobs";
import { numbers, type Option } from "../ui/menu";
import { Saved } from "../ui/status";
import { askForVideo } from "../video/dialog";

const BLENDS = numbers([0.1, 0.25, 0.5, 1, 2], " s");

export const trimOf = (take: Take): [number, number] =>
  take.trim ?? [0, (take.end - take.start) / 1e9];

/** Plays a take in a loop, or pauses it. */
export const toggleTake = ({ id }: Take) =>
  shownTake.value?.id === id ? togglePlaying() : edit("play", { take: `${id}`, loop: true });

export function TakePanel({ take: one }: { take: Take }) {
  const [take, [start, end]] = [`${one.id}`, trimOf(one)];
  const film = async () =>
    (shownTake.value?.id === one.id || (await toggleTake(one))) && askForVideo();
  const solving = one.hands
    ? "Make a new take from the same hand movements, with the present character and settings"
    : "It was made from other takes, so it has no hands to solve again";
  return (
    <Panel
      title={`Take of ${one.character}`}
      aside={<Button icon="delete" label="Delete the take" act={() => edit("delete", { take })} />}
    >
      <TextField
        label="Take name"
        value={one.name}
        set={(name) => edit("rename", { take, name })}
      />
      {shownTake.value?.id === one.id && (
        <div class="row triple">
          <span>Trim</span>
          <NumberField
            bare
            label="Trim start"
            unit="s"
            value={start}
            set={(start) => edit("trim", { take, start, end })}
          />
          <NumberField
            bare
            label="Trim end"
            unit="s"
            value={end}
            set={(end) => edit("trim", { take, start, end })}
          />
        </div>
      )}
      <Buttons>
        <Button title="Export the trimmed take as a GLB" act={() => exportWith("export", { take })}>
          Export
        </Button>
        <Button
          title="Export the take on the spot, without the travel of a walk"
          act={() => exportWith("export", { take, in_place: true })}
        >
          In place
        </Button>
        <Button title="Reduce the take to a few keys" act={() => edit("open_clip", { take })}>
          Keys
        </Button>
        <Button act={film}>Video…</Button>
      </Buttons>
      <Buttons>
        <Button
          title="Add the take as a strip of the selected actor"
          act={() => editShot("shot/add_strip", { take })}
        >
          Add to shot
        </Button>
        <Button title="Join the take to another, end to end" act={() => askToJoin(one)}>
          Join…
        </Button>
        <Button title="Make a loop that ends as it begins" act={() => askToCycle(one)}>
          Cycle…
        </Button>
      </Buttons>
      <Buttons>
        <Button
          title="Play this take while you record some parts again"
          act={() => edit("layers/base", { take })}
        >
          Perform over it
        </Button>
        <Button title={solving} disabled={!one.hands} act={() => edit("solve", { take })}>
          Solve again
        </Button>
      </Buttons>
      <Saved />
    </Panel>
  );
}

function askToJoin(take: Take): void {
  const takes = latest.project?.takes ?? [];
  const options = takes.map(({ id, name }): Option<number> => [id, name]);
  const at = takes.findIndex(({ id }) => id === take.id);
  const [before, after] = takes[at + 1] ? [take, takes[at + 1]] : [takes[at - 1] ?? take, take];
  openDialog("Join takes", ({ close }) => {
    const [{ first, second, ...rest }, field] = useForm({
      first: before.id,
      second: after.id,
      blend: 0.5,
      find: false,
    });
    return (
      <>
        <Choice label="First" options={options} {...field("first")} />
        <Choice label="Then" options={options} {...field("second")} />
        <Choice label="Blend" options={BLENDS} {...field("blend")} />
        <Choice
          label="Cut"
          options={[
            [false, "As they are trimmed"],
            [true, "Where most alike"],
          ]}
          {...field("find")}
        />
        <Hint>
          This makes a new take, in which the second carries on from where the first ends.
        </Hint>
        <Submit
          service="keyframe_recorder/join"
          given={{ takes: [first, second], ...rest }}
          done={close}
        >
          Join
        </Submit>
      </>
    );
  });
}

function askToCycle({ id, name }: Take): void {
  openDialog("Close into a cycle", ({ close }) => {
    const [given, field] = useForm({
      take: `${id}`,
      find: false,
      shortest: 0.5,
      blend: 0.5,
      in_place: false,
    });
    return (
      <>
        <Choice
          label="Loop"
          options={[
            [false, "As it is trimmed"],
            [true, "Find the best part"],
          ]}
          {...field("find")}
        />
        <Choice
          label="At least"
          options={numbers([0.5, 1, 2, 4, 8], " s")}
          disabled={!given.find}
          {...field("shortest")}
        />
        <Choice label="Blend" options={BLENDS} {...field("blend")} />
        <Choice
          label="Travel"
          options={[
            [false, "Keep it"],
            [true, "In place"],
          ]}
          {...field("in_place")}
        />
        <Hint>This makes a new take from {name}, which ends as it begins.</Hint>
        <Submit service="keyframe_recorder/cycle" given={given} done={close}>
          Make the cycle
        </Submit>
      </>
    );
  });
}
