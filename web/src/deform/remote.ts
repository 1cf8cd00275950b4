import type { Connection } from "../connection";
import type { DeformState, Sculpture } from "../generated";
import type { Playhead } from "../timeline/playhead";
import { download, fileName } from "../ui/downloads";
import { toast } from "../ui/toast";
import { type Arguments, FPS } from "./protocol";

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
  problems: 0,
};

/** The deformer's state and verbs, which reach it in the order they are called. */
export class MeshRemote implements Playhead {
  private told?: DeformState;
  private downloading = false;

  constructor(readonly connection: Connection) {
    connection.on("deform", (state) => this.tell(state));
    connection.onLink(() => {
      this.told = undefined;
    });
  }

  get state(): DeformState {
    return this.connection.latest.deform ?? AT_FIRST;
  }

  get sculpture(): Sculpture | undefined {
    return this.connection.latest.sculpture?.sculpture ?? undefined;
  }

  get seconds(): number {
    return this.state.seconds;
  }

  get playing(): boolean {
    return this.state.playing;
  }

  onChange(handle: () => void): void {
    for (const channel of ["deform", "sculpture", "project", "transport"] as const) {
      this.connection.on(channel, handle);
    }
  }

  use(verb: string, given: Arguments = {}): void {
    this.connection.send({ type: "deform", verb, arguments: given });
  }

  seek(seconds: number): void {
    this.use("seek", { seconds: Math.round(seconds * FPS) / FPS });
  }

  toggle(): void {
    this.use(this.playing ? "pause" : "play");
  }

  /** The browser downloads it when it is ready. */
  export(given: Arguments): void {
    this.downloading = true;
    this.use("export", given);
  }

  private tell(state: DeformState): void {
    const [before, job] = [this.told, state.export];
    this.told = state;
    if (state.problem && before?.problems !== state.problems) toast(state.problem);
    const known = !before || (before.export?.id === job?.id && before.export?.state !== "running");
    if (!job || job.state === "running" || known) return;
    toast(job.message);
    if (this.downloading && job.state === "done") {
      download(this.connection.route("/mesh/export", { job: job.id }), fileName(job.output));
    }
    this.downloading = false;
  }
}
