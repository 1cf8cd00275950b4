// The project's saved poses, as thumbnails.
import { computed, signal, useSignal } from "@preact/signals";
import { connection, edit, latest, newestOnly, transaction } from "../editor";
import type { Thumbnail } from "../generated";
import { Button, Hint, Panel, TextField } from "../ui/controls";
import { drag } from "../ui/gesture";
import { named, selected } from "./state";

const WHOLE_WAY = 120; // pixels
const SIDES = ["right", "", "left"];

const poses = signal<Thumbnail[]>([]);
computed(() => latest.timeline?.library).subscribe(
  newestOnly(async () => {
    const isEmpty = !latest.timeline?.library;
    const { result } = isEmpty ? {} : await connection.ask("keyframe_recorder/poses/list");
    poses.value = JSON.parse(result ?? "[]");
  }),
);

export function LibraryPanel() {
  const [last, weight] = [useSignal(""), useSignal<number | undefined>(undefined)];
  const chosen = poses.value.find(({ name }) => name === last.value);
  const how = (pose: string, flipped: boolean) => {
    last.value = pose;
    return { pose, flipped, parts: named(selected.value) };
  };
  const press = (down: PointerEvent, pose: string) => {
    const subject = how(pose, down.shiftKey);
    const blending = transaction("poses/apply", subject);
    const done = () => (weight.value = undefined);
    drag(down, {
      move({ clientX }) {
        weight.value = Math.min(Math.max((clientX - down.clientX) / WHOLE_WAY, 0), 1);
        blending.preview({ amount: weight.value });
      },
      end: () =>
        (weight.value ? blending.commit({ amount: weight.value }) : blending.discard()).finally(
          done,
        ),
      cancel: () => blending.discard().finally(done),
      click: () => edit("poses/apply", subject),
    });
  };
  const save = async () => {
    if (await edit("poses/save")) last.value = "";
  };
  const rename = async (name: string) => {
    if (await edit("poses/rename", { pose: last.value, name })) last.value = name.trim();
  };
  return (
    <Panel
      title="Library"
      id="library"
      aside={
        <Button title="Keep this pose in the project" act={save}>
          Save pose
        </Button>
      }
    >
      <div class="thumbnails">
        {poses.value.map(({ name, strokes }) => (
          <button
            key={name}
            type="button"
            title={name}
            aria-pressed={name === chosen?.name}
            onPointerDown={(down) => press(down, name)}
            onClick={({ detail, shiftKey }) => detail || edit("poses/apply", how(name, shiftKey))}
          >
            <svg viewBox="0 0 100 100" aria-hidden="true">
              {strokes.map(([x1, y1, x2, y2, side], at) => (
                <line
                  key={at}
                  {...{ x1, y1, x2, y2 }}
                  class={x1 === x2 && y1 === y2 ? "skull" : SIDES[side + 1]}
                />
              ))}
            </svg>
            <span>
              {name === last.value && weight.value !== undefined
                ? `${Math.round(100 * weight.value)}%`
                : name}
            </span>
          </button>
        ))}
      </div>
      {chosen && (
        <div class="group fill">
          <TextField bare label="Pose name" value={chosen.name} set={rename} />
          <Button
            icon="delete"
            label="Delete the pose"
            act={() => edit("poses/delete", { pose: chosen.name })}
          />
        </div>
      )}
      {poses.value.length > 0 && (
        <Hint>Click a pose to apply it, or drag right to blend it in. Shift flips it.</Hint>
      )}
    </Panel>
  );
}
