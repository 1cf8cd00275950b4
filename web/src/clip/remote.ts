import type { Connection } from "../connection";
import type { Downloads } from "../ui/downloads";
import type { Naming } from "../ui/naming";
import { throttled } from "../ui/throttled";
import { toast } from "../ui/toast";
import type { ClipResult, ClipSettings, ExportKind } from "./protocol";

const ECHO_MS = 5000; // the longest that a change is shown without the graph's word

/** The open clip's state and services. A change shows at once, before the graph has echoed it. */
export class ClipRemote {
  result?: ClipResult;
  private readonly events = new EventTarget();
  private unsent: Partial<ClipSettings> = {};
  private unechoed: Partial<ClipSettings> = {};
  private forgetting?: number;
  private awaitsPerforming = false;
  private revision?: number;
  private readonly send = throttled(() => {
    this.connection.send({ type: "clip", verb: "adjust_clip", arguments: this.unsent });
    this.unsent = {};
  });

  constructor(
    readonly connection: Connection,
    private readonly downloads: Downloads,
  ) {
    connection.on("clip", ({ revision, problem, result, settings }) => {
      const answered = revision !== this.revision;
      if (answered && problem && this.revision !== undefined) toast(problem);
      const echo = { ...settings, contacts: JSON.stringify(JSON.parse(settings.contacts || "{}")) };
      for (const name of Object.keys(this.unechoed) as (keyof ClipSettings)[]) {
        if ((answered && problem) || echo[name] === this.unechoed[name]) delete this.unechoed[name];
      }
      this.revision = revision;
      this.awaitsPerforming &&= this.open;
      if (answered || !result || !this.result) this.result = result ?? undefined;
      if (answered && result) this.events.dispatchEvent(new Event("result"));
      this.changed();
    });
    connection.on("timeline", ({ mode }) => {
      if (this.awaitsPerforming && mode === "perform" && this.open) this.performOver();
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
    this.connection.send({ type: "clip", verb: "export_clip", arguments: { kind, ...naming } });
  }

  /** Puts its keys on the timeline, which then takes the stage. */
  editKeys(): void {
    this.connection.send({ type: "timeline", verb: "load", arguments: { fps: this.settings.fps } });
  }

  /** The clip may have been opened while posing, and ROS keeps no order between two services. */
  performOver(): void {
    const { connection } = this;
    this.awaitsPerforming = (connection.latest.timeline?.mode ?? "perform") !== "perform";
    if (this.awaitsPerforming) connection.send({ type: "posing", settings: { mode: "perform" } });
    else connection.send({ type: "layers", verb: "layers/base", arguments: {} });
  }

  close(): void {
    this.connection.call("keyframe_recorder/stop");
  }

  private changed(): void {
    this.events.dispatchEvent(new Event("change"));
  }
}
