import type { Connection } from "../connection";
import type { Job } from "../generated";
import { lengthOf } from "../layers/protocol";
import type { Modes, Studio } from "../mode";
import { span, TakesRemote, timecode } from "../takes/remote";
import { el, hint, primary } from "../ui/dom";
import { download, fileName } from "../ui/downloads";
import { Menu, numbers } from "../ui/menu";
import { reasonOf, toast } from "../ui/toast";
import { ask } from "./dialog";
import { encoded } from "./encoder";
import { soundtrack } from "./soundtrack";

const RATES = [12, 24, 25, 30, 50, 60];
const SIZES: [[number, number], string][] = [
  [[1280, 720], "1280 × 720"],
  [[1920, 1080], "1920 × 1080"],
  [[640, 360], "640 × 360"],
  [[1080, 1080], "1080 × 1080, square"],
  [[1080, 1920], "1080 × 1920, upright"],
];
const SETTLE = 10; // seconds that the camera is given to find the first frame
const POLL_MS = 50;

interface Subject {
  name: string;
  rig: number | null;
  /** Its part of the shot. */
  span: [number, number];
}

/** Saves what is on the stage, from its start to its end, as the camera sees it. */
export function askForVideo(studio: Studio, modes: Modes): void {
  const { connection } = studio;
  const { timeline } = connection.latest;
  const own = timeline?.on_stage ? Math.min(timeline.fps, 120) : 30;
  const size = new Menu<[number, number]>("Size").show(SIZES);
  const rate = new Menu<number>("Frame rate").show(numbers([...RATES, own], " fps"), own);
  const [about, progress] = [hint(""), Object.assign(el("progress"), { hidden: true })];
  const visit = new AbortController();
  const save = primary("Save video", async () => {
    const subject = subjectOf(connection);
    if (!subject) return;
    save.hidden = size.element.disabled = rate.element.disabled = true;
    progress.hidden = false;
    const tell = (value: number) => Object.assign(progress, { value });
    try {
      const wish = { size: size.value, fps: rate.value };
      toast(`Saved ${await film(studio, modes, subject, wish, tell, visit.signal)}`);
    } catch (error) {
      if (!visit.signal.aborted) toast(reasonOf(error));
    }
    dialog.close();
  });
  const describe = () => {
    const subject = subjectOf(connection);
    const [first, last] = subject?.span ?? [0, 0];
    const sound = soundtrack.buffer ? ", with the audio" : "";
    save.disabled = !subject;
    about.textContent = subject
      ? `${subject.name}, ${timecode(last - first)}, as the camera sees it${sound}.`
      : "Play a take, a clip or the layers, or pose the timeline, first.";
  };
  describe();
  const watching = setInterval(describe, POLL_MS);
  const dialog = ask("Save a video", size.row(), rate.row(), about, progress, save);
  dialog.addEventListener("close", () => {
    clearInterval(watching);
    visit.abort();
  });
}

function subjectOf(connection: Connection): Subject | undefined {
  const { timeline, clip, project, transport } = connection.latest;
  const stem = fileName(project?.path ?? "").replace(/\.[^.]*$/, "");
  if (timeline?.on_stage) {
    return {
      name: `${stem} timeline`,
      rig: timeline.rig,
      span: [0, timeline.length / timeline.fps],
    };
  }
  if (clip?.result) {
    const { name, rig, duration } = clip.result;
    const take = project?.takes.find(({ id }) => id === clip.take);
    const first = take ? span(take)[0] : 0;
    return { name: take ? name : name.replace(/\.\w+$/, ""), rig, span: [first, first + duration] };
  }
  if (!/playing|paused/.test(transport?.state ?? "")) return undefined;
  if (transport?.layering && project?.stack.layers.length)
    return { name: `${stem} layers`, rig: project.stack.rig, span: [0, lengthOf(project.stack)] };
  const take = new TakesRemote(connection).open;
  return take ? { name: take.name, rig: take.rig, span: span(take) } : undefined;
}

async function film(
  { connection, stage, character }: Studio,
  modes: Modes,
  subject: Subject,
  { size, fps }: { size: [number, number]; fps: number },
  tell: (share: number) => void,
  signal: AbortSignal,
): Promise<string> {
  const poses = await sampled(connection, fps, signal);
  const rig = await until(() => character.rig?.id === subject.rig && character.rig, signal);
  const stride = 7 * rig.joints.length;
  const frames = poses.length / stride;
  const sound = soundtrack.buffer && (await soundtrack.mixed(subject.span[0], frames / fps));
  const { overlay } = modes.present;
  overlay.visible = false;
  try {
    const [file, suffix] = await stage.film(...size, (step) => {
      const draw = (frame: number) => {
        const joints = [...poses.subarray(frame * stride, (frame + 1) * stride)];
        connection.latest.pose = { rig: rig.id, joints };
        step(frame ? 1 / fps : SETTLE);
        tell(frame / frames);
      };
      return encoded({ canvas: stage.canvas, fps, frames, sound, draw }, signal);
    });
    download(file, subject.name + suffix);
    return subject.name + suffix;
  } finally {
    overlay.visible = true;
  }
}

/** Seven numbers for each joint of each frame, from a job of the recorder's. */
async function sampled(connection: Connection, fps: number, signal: AbortSignal) {
  const { latest } = connection;
  const [known, { notice }] = [new Set(latest.jobs?.jobs.map(({ id }) => id)), latest];
  const isOurs = (job: Job) => !known.has(job.id) && job.title.startsWith("Sampling");
  connection.call("keyframe_recorder/sample", { fps });
  const job = await until(() => {
    if (!connection.open) throw new Error("The graph has stopped");
    const ours = latest.jobs?.jobs.find(isOurs);
    if (!ours && latest.notice !== notice) throw new Error(latest.notice?.text);
    return ours?.state !== "running" && ours;
  }, signal);
  if (job.state !== "done") throw new Error(job.message);
  const response = await fetch(connection.route("/poses", { job: job.id }), { signal });
  if (!response.ok) throw new Error(await response.text());
  return new Float32Array(await response.arrayBuffer());
}

async function until<T>(found: () => T | false | undefined, signal: AbortSignal): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    const value = found();
    if (value) return value;
    await new Promise((done) => setTimeout(done, POLL_MS));
  }
}
