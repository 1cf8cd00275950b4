import type { Connection } from "../connection";
import type { ClipResult } from "../generated";
import type { Downloads } from "../ui/downloads";
import type { Naming } from "../ui/naming";
import { throttled } from "../ui/throttled";
import { toast } from "../ui/toast";
import type { ClipSettings, ExportKind } from "./protocol";

const ECHO_MS = 5000; // the longest that a change is shown without the graph's word

/** The open clip's state and services. A change shows at once, before the graph has echoed it. */
export class ClipRemote {
  result?: ClipResult;
  private readonly events = new EventTarget();
  private unsent: Partial<ClipSettings> = {};
  private unechoed: Partial<ClipSettings> = {};
  private forgetting?: number;
  private revision?: number;
  private readonly send = throttled(() => {
    this.connection.call("keyframe_recorder/adjust_clip", this.unsent);
    this.unsent = {};
  });

  constructor(
    readonly connection: Connection,
    private readonly downloads: Downloads,
  ) {
    connection.on("clip", ({ revision, problem, result, settings }) => {
      const answered = revision !== this.revision;
      if (answered && problem && this.revision !== undefined) toast(problem);
      const contacts = JSON.stringify(JSON.parse(settings.contacts || "{}"));
      const echo = { ...settings, contacts } as ClipSettings;
      for (const name of Object.keys(this.unechoed) as (keyof ClipSettings)[]) {
        if ((answered && problem) || echo[name] === this.unechoed[name]) delete this.unechoed[name];
      }
      this.revision = revision;
      if (answered || !result || !this.result) this.result = result ?? undefined;
      if (answered && result) this.events.dispatchEvent(new Event("result"));
      this.changed();
    });
    connection.onLink(() => {
      delete connection.latest.clip;
      this.revision = this.result = undefined;
      this.changed();
    });
  }

  get open(): boolean {
    return (this.connection.latest.clip?.state ?? "closed") !== "closed";
  }

  /** The share that is done, while the graph works on a wish. */
  get progress(): number | undefined {
    const { clip } = this.connection.latest;
    return clip?.state === "working" ? clip.share : undefined;
  }

  get isTake(): boolean {
    return typeof this.connection.latest.clip?.take === "number";
  }

  get settings(): ClipSettings {
    return { ...(this.connection.latest.clip?.settings as ClipSettings), ...this.unechoed };
  }

  onChange(handle: () => void): void {
    this.events.addEventListener("change", handle);
  }

  /** For changes while a clip is open. */
  onSettings(handle: (settings: ClipSettings) => void): void {
    this.onChange(() => this.open && handle(this.settings));
  }

  onResult(handle: (result: ClipResult) => void): void {
    this.events.addEventListener("result", () => handle(this.result as ClipResult));
  }

  adjust(settings: Partial<ClipSettings>): void {
    Object.assign(this.unsent, settings);
    Object.assign(this.unechoed, settings);
    this.send();
    clearTimeout(this.forgetting);
    this.forgetting = window.setTimeout(() => {
      this.unechoed = {};
      this.changed();
    }, ECHO_MS);
    this.changed();
  }

  export(kind: ExportKind, naming?: Naming): void {
    this.downloads.expect();
    this.connection.call("keyframe_recorder/export_clip", { kind, ...naming });
  }

  /** Puts its keys on the timeline, which then takes the stage. */
  editKeys(): void {
    this.connection.call("keyframe_recorder/timeline/load", { fps: this.settings.fps });
  }

  /** The clip may have been opened while posing. */
  async performOver(): Promise<void> {
    const { connection } = this;
    if (await connection.set("keyframe_recorder", { mode: "perform" })) {
      connection.call("keyframe_recorder/layers/base");
    }
  }

  close(): void {
    this.connection.call("keyframe_recorder/stop");
  }

  private changed(): void {
    this.events.dispatchEvent(new Event("change"));
  }
}
