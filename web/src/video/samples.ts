import type { ActorPose } from "../scene/actor-models";

interface Sampled {
  id: number;
  rig: number;
  kind: string;
  /** How many numbers its joints take. */
  size: number;
}

/**
 * Reads what the `sample` command wrote, and gives the number of frames and each one's poses. A
 * frame has each actor's joints, and a camera's are followed by its field of view.
 */
export function framesIn(numbers: Float32Array, actors: Sampled[]) {
  const stride = actors.reduce((sum, { size, kind }) => sum + size + +(kind === "camera"), 0);
  if (numbers.length % stride)
    throw new Error("The shot changed while it was being read; try again");
  const posesAt = (frame: number) => {
    let at = frame * stride;
    const poses: Record<string, ActorPose> = {};
    for (const { id, rig, kind, size } of actors) {
      poses[id] = { rig, joints: [...numbers.subarray(at, at + size)] };
      at += size;
      if (kind === "camera") poses[id].field_of_view = numbers[at++];
    }
    return poses;
  };
  return [numbers.length / stride, posesAt] as [number, typeof posesAt];
}
