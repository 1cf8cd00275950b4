import { heardIn, mixed } from "../audio/soundtrack";
import { meshModel } from "../deform/model";
import { actors, bending, call, connection, latest, until } from "../editor";
import { MESH_FPS } from "../generated";
import { fetchOk } from "../http";
import { tintStrength } from "../posing/surface";
import type { Values } from "../scene/morphs";
import { cast, stage } from "../studio";
import { span } from "../timeline/playhead";
import { ended } from "../ui/jobs";
import { encoded, type Film } from "./encoder";
import { framesIn } from "./samples";

const SETTLE = 10; // seconds that the camera is given to find the first frame

interface Filming {
  size: [number, number];
  fps: number;
  /** The id of the camera to film through. With none, the stage's present view is filmed. */
  camera?: number;
}

/** A video's number of frames, and a function that puts one of them on the stage. */
type Frames = [count: number, show: (frame: number) => unknown];

/** Films what is on the stage from start to end, and gives the file and its suffix. */
export async function film(
  { size, fps, camera }: Filming,
  tell: (progress: number) => void,
  signal: AbortSignal,
) {
  const [played, before] = [span.value, cast.through.value];
  const [frames, show] = await (bending.value ? ofMesh(signal) : ofShot(fps, signal));
  const sound = heardIn(played) && (await mixed(played[0], frames / fps));
  [cast.through.value, tintStrength.value] = [camera, 0];
  document.body.toggleAttribute("data-filming", true);
  try {
    return await stage.film(...size, (step) => {
      const draw: Film["draw"] = async (frame) => {
        await show(frame);
        step(frame ? 1 / fps : SETTLE);
        tell(frame / frames);
      };
      return encoded({ canvas: stage.canvas, fps, frames, sound, draw }, signal);
    });
  } finally {
    [cast.through.value, cast.frozen, tintStrength.value] = [before, undefined, 1];
    document.body.toggleAttribute("data-filming", false);
  }
}

async function ofShot(fps: number, signal: AbortSignal): Promise<Frames> {
  await until(() => cast.ready.value && !latest.shot?.loading.length, signal);
  const layout = actors.value.map((one) => ({
    ...one,
    size: cast.poseOf(one)?.joints.length ?? 7,
  }));
  const { result = "", error } = await connection.ask("keyframe_recorder/sample", { fps });
  if (error !== undefined) throw new Error(error);
  const job = await ended(result, signal);
  if (job.state !== "done") throw new Error(job.message);
  const response = await fetchOk(connection.route("/poses", { job: job.id }), { signal });
  const [count, posesAt] = framesIn(new Float32Array(await response.arrayBuffer()), layout);
  const route = connection.route("/poses", { job: job.id, faces: "" });
  const faces: Record<string, Values>[] = await (await fetchOk(route, { signal })).json();
  const show = (frame: number) => {
    cast.frozen = posesAt(frame);
    for (const [id, face] of Object.entries(faces[frame])) cast.frozen[id].face = face;
  };
  return [count, show];
}

/** The frames of a bent mesh, which the deformer solves one at a time. */
async function ofMesh(signal: AbortSignal): Promise<Frames> {
  const show = async (frame: number) => {
    if (!(await call("mesh_deformer/seek", { seconds: frame / MESH_FPS })))
      throw new Error("The mesh has left the stage");
    const solved = () => {
      connection.requestUpdate(); // the frame loop, which usually asks, is paused
      return latest.deform?.shown?.settled && latest.deform.shown;
    };
    const asking = setInterval(solved, 10);
    await meshModel.show(await until(solved, signal).finally(() => clearInterval(asking)));
  };
  return [Math.round(span.value[1] * MESH_FPS), show];
}
