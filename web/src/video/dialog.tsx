import { useSignal } from "@preact/signals";
import { heardIn, sound, soundSpan } from "../audio/soundtrack";
import { clipResult } from "../clip/state";
import { actorOf, actors, bending, edit, latest, shot, showing, shownTake } from "../editor";
import { rates } from "../inspector/shot";
import { fps, span } from "../timeline/playhead";
import { Button, Choice, Hint, Note } from "../ui/controls";
import { openDialog, useForm } from "../ui/dialog";
import { download } from "../ui/dom";
import type { Option } from "../ui/menu";
import { toast } from "../ui/toast";
import { fileName, reasonOf, refusal, timecode } from "../ui/words";
import { film } from "./film";

const ASPECTS = [16 / 9, 1, 9 / 16];

/** The video sizes for these aspect ratios, in the even numbers that encoders need. */
function sizesFor(aspects: number[]): Option[] {
  const even = (pixels: number) => 2 * Math.round(pixels / 2);
  const sizes = aspects.flatMap((aspect) =>
    [720, 1080, 360].map(
      (short) => `${even(short * Math.max(aspect, 1))} × ${even(short / Math.min(aspect, 1))}`,
    ),
  );
  return sizes.map((size) => [size, size]);
}

function subject(): string {
  const stem = (name = "") => fileName(name).replace(/\.\w+$/, "");
  if (bending.value) return latest.deformation?.deformation?.mesh.name ?? "";
  if (showing.value === "clip") return stem(clipResult.value?.name);
  return shownTake.value?.name ?? `${stem(latest.project?.path)} ${shot.value?.name}`;
}

function aboutSound(): string {
  if (!sound.value) return "";
  if (heardIn(span.value)) return ", with the audio";
  const [audio, video] = [soundSpan.value, span.value].map((one) => one.map(timecode).join(" to "));
  return `. It is silent: it covers ${video} of the shot, and the audio ${audio}`;
}

/**
 * Opens the dialog that saves the stage as a video. While live, it films the shot, or the newest
 * take if the shot is empty.
 */
export async function askForVideo(): Promise<void> {
  if (showing.value === "live" && !bending.value)
    await (latest.shot?.end || !latest.project?.takes.length
      ? edit("shot/open")
      : edit("play", { loop: true }));
  const cameras = actors.value.filter(({ kind }) => kind === "camera" && !bending.value);
  const views: Option<number>[] = [
    [0, "This view"],
    ...cameras.map(({ id, name }): Option<number> => [id, name]),
  ];
  const own = showing.value === "shot" || bending.value ? Math.min(fps.value, 120) : 30;
  const first = {
    camera: (cameras.length && actorOf(shot.value?.camera)?.id) || 0,
    size: "",
    fps: own,
  };
  openDialog("Save a video", ({ close, closed }) => {
    const [given, field] = useForm(first);
    const [progress, problem] = [useSignal<number | undefined>(undefined), useSignal("")];
    const sizes = sizesFor(given.camera ? [shot.value?.aspect ?? 1] : ASPECTS);
    const [size] = sizes.find(([one]) => one === given.size) ?? sizes[0];
    const [disabled, seconds] = [progress.value !== undefined, span.value[1] - span.value[0]];
    const save = async () => {
      const [name, [width, height]] = [subject(), size.split(" × ").map(Number)];
      [progress.value, problem.value] = [0, ""];
      try {
        const filming = {
          size: [width, height] as [number, number],
          fps: given.fps,
          camera: given.camera || undefined,
        };
        const [file, suffix] = await film(filming, (done) => (progress.value = done), closed);
        download(file, name + suffix);
        close();
        toast(`Saved ${name}${suffix}`);
      } catch (error) {
        [progress.value, problem.value] = [undefined, refusal(reasonOf(error))];
      }
    };
    if (!(seconds > 0 && seconds < Infinity))
      return <Hint>There is nothing to film yet. Record a take, or pose some keys.</Hint>;
    return (
      <>
        {cameras.length > 0 && (
          <Choice label="Through" options={views} disabled={disabled} {...field("camera")} />
        )}
        <Choice label="Size" options={sizes} disabled={disabled} {...field("size")} value={size} />
        {!bending.value && (
          <Choice label="Frame rate" options={rates(own)} disabled={disabled} {...field("fps")} />
        )}
        <Hint>{`${subject()}, ${timecode(seconds)}${aboutSound()}.`}</Hint>
        <Note>{problem.value || undefined}</Note>
        {disabled && <progress value={progress.value} />}
        <Button class="primary" key={disabled} act={disabled ? close : save}>
          {disabled ? "Cancel" : "Save video"}
        </Button>
      </>
    );
  });
}
