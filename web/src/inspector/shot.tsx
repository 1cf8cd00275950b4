import { track } from "../audio/soundtrack";
import { speaker } from "../audio/speaker";
import { type Arguments, edit, latest } from "../editor";
import type { Shot } from "../generated";
import {
  Button,
  Buttons,
  Choice,
  NumberField,
  Panel,
  Slider,
  TextField,
  Toggle,
} from "../ui/controls";
import { chooseFiles } from "../ui/files";
import { numbers, type Option } from "../ui/menu";
import { Saved } from "../ui/status";
import { syncLips } from "./face";

export const rates = (...others: number[]) =>
  numbers([12, 15, 24, 25, 30, 48, 50, 60, 120, ...others], " fps");
const ASPECTS: Option<number>[] = [
  [16 / 9, "16:9"],
  [2.39, "2.39:1"],
  [4 / 3, "4:3"],
  [1, "Square"],
  [9 / 16, "9:16, upright"],
];

export function ShotPanel({ shot }: { shot: Shot }) {
  const set = (values: Arguments<"shot/adjust">) => edit("shot/adjust", values);
  return (
    <Panel title="Shot">
      <TextField label="Name" value={shot.name} set={(name) => set({ name })} />
      <NumberField
        label="Length"
        unit="s"
        title="With 0, the shot ends with its last strip"
        value={shot.length}
        set={(length) => set({ length })}
      />
      <Choice
        label="Frame rate"
        options={rates(23.976, 29.97, shot.fps)}
        value={shot.fps}
        set={(fps) => set({ fps })}
      />
      <Choice
        label="Aspect"
        options={ASPECTS}
        value={shot.aspect}
        set={(aspect) => set({ aspect })}
      />
      <Buttons>
        <Button title="Copy this shot, to try something else" act={() => edit("shot/duplicate")}>
          Duplicate
        </Button>
        <Button act={() => edit("shot/new")}>New shot</Button>
        <Button disabled={latest.shot?.shots.length === 1} act={() => edit("shot/delete")}>
          Delete
        </Button>
      </Buttons>
      <Buttons>
        <Button
          title="Delete every performed track of the selected actor"
          act={() => edit("layers/clear")}
        >
          Clear its layers
        </Button>
        <Button
          title="Combine the selected actor's tracks into a new take"
          act={() => edit("layers/flatten")}
        >
          Make a take
        </Button>
      </Buttons>
      <Saved />
    </Panel>
  );
}

export function AudioPanel() {
  const { name, offset, volume } = track.value;
  if (!name) return null;
  return (
    <Panel
      title="Audio"
      aside={<Button icon="delete" label="Remove the audio" act={() => edit("remove_audio")} />}
    >
      <NumberField
        label="Begins at"
        unit="s"
        title="Seconds into the shot. Below 0, that much of its start is skipped"
        value={offset}
        set={(offset) => edit("adjust_audio", { offset })}
      />
      <Slider
        label="Volume"
        range={[0, 2, 0.05]}
        value={volume}
        set={(volume) => edit("adjust_audio", { volume })}
      />
      <Buttons>
        <Toggle of={speaker} name="muted" title="Silence the audio in this tab only">
          Mute
        </Toggle>
        <Button act={() => chooseFiles("audio")}>Replace…</Button>
        <Button title="Key the character's mouth from the audio" act={syncLips}>
          Lip sync
        </Button>
      </Buttons>
    </Panel>
  );
}
