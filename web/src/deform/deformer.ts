import type { Connection } from "../connection";
import { type DeformState, MESH_FPS, type Deformation, type Services } from "../generated";
import type { Verb } from "../protocol";
import type { Playhead } from "../timeline/playhead";
import { download, fileName } from "../ui/downloads";
import { toast } from "../ui/toast";

type Name = Verb<"mesh_deformer">;
export type Arguments<N extends Name> = Required<Services[`mesh_deformer/${N}`]>;
export type Layer = Arguments<"paint">["layer"];

const AT_FIRST: DeformState = {
  shown: null,
  doing: "",
  handles: [],
  active: 1,
  seconds: 0,
  playing: false,
  trial: null,
  export: null,
  hands: [],
  problem: "",
};

/** The deformer's state and commands. */
export class Deformer implements Playhead {
  private told?: DeformState;
  private awaited?: string; // the export that this tab asked for

  constructor(readonly connection: Connection) {
    connection.on("deform", () => this.tell());
    connection.onLink(() => {
      this.told = undefined;
    });
  }

  get state(): DeformState {
    return this.connection.latest.deform ?? AT_FIRST;
  }

  get deformation(): Deformation | undefined {
    return this.connection.latest.deformation?.deformation ?? undefined;
  }

  get seconds(): number {
    return this.state.seconds;
  }

  get playing(): boolean {
    return this.state.playing;
  }

  onChange(handle: () => void): void {
    for (const channel of ["deform", "deformation", "project", "transport"] as const) {
      this.connection.on(channel, handle);
    }
  }

  call<N extends Name>(name: N, given?: Services[`mesh_deformer/${N}`]): Promise<boolean> {
    return this.connection.call(`mesh_deformer/${name}`, given);
  }

  /** What a hand is holding is the last thing done. */
  step(step: "undo" | "redo"): void {
    this.connection.ask("mesh_deformer/release");
    this.connection.call(`keyframe_recorder/${step}`);
  }

  seek(seconds: number): void {
    this.call("seek", { seconds: Math.round(seconds * MESH_FPS) / MESH_FPS });
  }

  toggle(): void {
    this.call(this.playing ? "pause" : "play");
  }

  /** The browser downloads it when it is ready. */
  async export(given: Services["mesh_deformer/export"]): Promise<void> {
    if (await this.call("export", given)) this.awaited = this.state.export?.id;
    this.tell();
  }

  private tell(): void {
    const [before, { problem, export: job }] = [this.told, this.state];
    this.told = this.state;
    if (problem && before?.problem !== problem) toast(problem);
    if (!job || job.state === "running") return;
    if (before && (before.export?.id !== job.id || before.export.state !== job.state)) {
      toast(job.message);
    }
    if (job.id !== this.awaited || !job.output) return;
    this.awaited = undefined;
    download(this.connection.route("/export", { job: job.id }), fileName(job.output));
  }
}
