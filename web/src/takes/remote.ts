import type { Connection } from "../connection";
import type { Services, Take } from "../generated";

type TakeVerb = "play" | "rename" | "trim" | "delete" | "export" | "solve";

export const duration = (take: Take): number => (take.end - take.start) / 1e9;
export const span = (take: Take): [number, number] => take.trim ?? [0, duration(take)];

export const isRecording = ({ latest }: Connection): boolean =>
  /counting|recording/.test(latest.transport?.state ?? "");

export function timecode(seconds: number): string {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** The recorder's services. */
export class TakesRemote {
  constructor(readonly connection: Connection) {}

  press(verb: "record" | "stop" | "undo" | "redo" | "layers/open"): void {
    this.connection.call(`keyframe_recorder/${verb}`);
  }

  use<V extends TakeVerb>(verb: V, take: Take, rest?: Services[`keyframe_recorder/${V}`]): void {
    this.connection.call(`keyframe_recorder/${verb as TakeVerb}`, { take: `${take.id}`, ...rest });
  }

  /** Opens it as a clip. */
  reduce(take: Take): void {
    this.connection.call("keyframe_recorder/open_clip", { take: `${take.id}` });
  }

  /** The take that is on the stage, playing or paused. */
  get open(): Take | undefined {
    const { transport, project } = this.connection.latest;
    return project?.takes.find((take) => take.id === transport?.take);
  }

  /** Plays a take over and over, or pauses it if it is playing. */
  toggle(take: Take): void {
    const { state, seconds = 0 } = this.connection.latest.transport ?? {};
    const place = take === this.open ? { at: seconds, paused: state === "playing" } : {};
    this.use("play", take, { loop: true, ...place });
  }
}
