import { actor, actors, posing } from "../editor";
import { Button, Choice, Hint, Row, Segments, TextField } from "../ui/controls";
import { openDialog, Submit, useForm } from "../ui/dialog";
import { downloadResult } from "../ui/jobs";
import type { Option } from "../ui/menu";

export const CARRIERS: Option<"hips" | "root">[] = [
  ["hips", "On the hips"],
  ["root", "On the root bone"],
];
const [SHOT, KEYS] = ["", "keys"];

interface Field<T> {
  value: T;
  set(value: T): unknown;
}

/** The controls that name an exported animation, and drop the model's own animations. */
export const Naming = ({ name, only }: { name: Field<string>; only: Field<boolean> }) => (
  <Row label="Name">
    <div class="group naming">
      <TextField
        bare
        label="Animation's name"
        placeholder="Automatic"
        title="The animation's name. It replaces any of the model's own with that name"
        {...name}
      />
      <Button
        title="Leave out the model's own animations"
        on={only.value}
        act={() => only.set(!only.value)}
      >
        Only
      </Button>
    </div>
  </Row>
);

export function askToExport(): void {
  const subjects: Option[] = [
    [SHOT, "The whole shot"],
    ...actors.value.map(({ id, name }): Option => [`${id}`, `${name} alone`]),
    [KEYS, "The keys being posed", !posing.value],
  ];
  const alone = posing.value ? KEYS : `${actor.value?.id}`;
  const first = {
    what: actors.value.length > 1 ? SHOT : alone,
    format: "glb" as "glb" | "fbx" | "bvh" | "vrma",
    name: "",
    only: false,
    in_place: false as boolean | "root",
  };
  openDialog("Export", ({ close }) => {
    const [{ what, in_place, ...given }, field] = useForm(first);
    const formats =
      what === SHOT ? (["glb", "fbx"] as const) : (["glb", "fbx", "bvh", "vrma"] as const);
    const format = formats.find((one) => one === given.format) ?? "glb";
    const isOnRoot = in_place === "root" && format !== "vrma";
    const done = (reply: string) => [close(), downloadResult(reply)];
    return (
      <>
        <Choice label="What" options={subjects} {...field("what")} />
        <Segments
          label="Format"
          options={formats.map((one) => [one, one.toUpperCase()])}
          {...field("format")}
          value={format}
        />
        {format !== "bvh" && <Naming name={field("name")} only={field("only")} />}
        {what !== SHOT && (
          <Choice<boolean | "root">
            label="Travel"
            title="Which bone carries the character across the floor, if any"
            options={[
              [false, "On the hips"],
              [true, "In place"],
              ["root", "On the root bone", format === "vrma"],
            ]}
            {...field("in_place")}
            value={isOnRoot ? "root" : in_place === true}
          />
        )}
        <Hint>The file plays as the stage does. A copy is kept beside the project.</Hint>
        <Hint>
          For exact keys on your own rig, drop{" "}
          <a href="/blender/hand_puppet.zip" download="hand_puppet.zip" style="color: inherit">
            the extension
          </a>{" "}
          on Blender.
        </Hint>
        <Submit
          service={`keyframe_recorder/${what === KEYS ? "timeline" : "shot"}/export`}
          given={{
            ...given,
            format,
            ...(what !== SHOT && {
              in_place: in_place === true,
              travel: isOnRoot ? "root" : "hips",
            }),
            ...(what !== KEYS && { actor: what }),
          }}
          done={done}
        >
          Export {format.toUpperCase()}
        </Submit>
      </>
    );
  });
}
