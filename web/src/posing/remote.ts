import type { Connection } from "../connection";
import type { KeyMark, Services, TimelineState } from "../generated";
import type { Verb } from "../protocol";
import type { Downloads } from "../ui/downloads";
import type { Naming } from "../ui/naming";
import type { Format, Grab, PosingSettings } from "./protocol";

const TIMELINE = "keyframe_recorder/timeline";
type TimelineVerb = Verb<typeof TIMELINE>;
/** With joints by their indices. */
type Given<V extends TimelineVerb> = Omit<Services[`${typeof TIMELINE}/${V}`], "parts"> & {
  parts?: number[];
};
export type PlainVerb =
  "undo" | "redo" | "play" | "pause" | "next_key" | "previous_key" | "copy" | "clear";

const ECHO_MS = 2500; // the longest that a change is shown without the graph's word
const NO_KEYS: KeyMark[] = [];
const AT_FIRST: TimelineState = {
  mode: "perform",
  on_stage: false,
  rig: null,
  fps: 24,
  length: 120,
  frame: 0,
  playing: false,
  loop: true,
  floor_lock: true,
  key_selected: false,
  selected: [],
  pinned: [],
  held: [],
  copied: false,
};

/**
 * The timeline's state and verbs, which reach the graph in the order they are called.
 * The cursor, the selection and the switches change at once, before the graph has echoed them.
 */
export class TimelineRemote {
  state = AT_FIRST;
  private readonly events = new EventTarget();
  private unechoed: Partial<TimelineState> = {};
  private forgetting?: number;

  constructor(
    readonly connection: Connection,
    private readonly downloads: Downloads,
  ) {
    connection.on("timeline", (echo) => {
      for (const [name, value] of Object.entries(this.unechoed)) {
        const field = name as keyof TimelineState;
        if (String(echo[field]) === String(value)) delete this.unechoed[field];
      }
      this.changed();
    });
    connection.on("project", () => this.changed());
    connection.on("notice", () => this.forget());
    connection.onLink(() => this.forget());
  }

  /** In order. It is the same array until the project changes. */
  get keys(): KeyMark[] {
    return this.connection.latest.project?.keys ?? NO_KEYS;
  }

  /** Whether the keys have the stage: the studio is posing, and no take is being shown. */
  get posing(): boolean {
    return this.state.mode === "pose" && !this.connection.latest.transport?.take;
  }

  /** What `undo` and `redo` would do, or nothing. */
  get history(): { undo: string; redo: string } {
    return this.connection.latest.project ?? { undo: "", redo: "" };
  }

  onChange(handle: () => void): void {
    this.events.addEventListener("change", handle);
  }

  press(verb: PlainVerb): void {
    if (/^(play|next_key|previous_key)$/.test(verb)) delete this.unechoed.frame;
    if (verb === "undo" || verb === "redo") this.connection.call(`keyframe_recorder/${verb}`);
    else this.connection.call(`${TIMELINE}/${verb}`);
  }

  use<V extends TimelineVerb>(verb: V, { parts, ...rest }: Given<V>): void {
    const named = parts && { parts: parts.map((joint) => `#${joint}`) };
    this.connection.call(`${TIMELINE}/${verb as TimelineVerb}`, { ...rest, ...named });
  }

  set(settings: Partial<PosingSettings>): void {
    this.connection.set("keyframe_recorder", settings);
    const { mode, ...switches } = settings; // a mode may be refused
    this.expect(switches);
  }

  grab(grab: Grab): void {
    this.connection.send({ type: "grab", ...grab });
    if (grab.event === "down") delete this.unechoed.selected;
  }

  /** Pauses on the nearest frame. */
  seek(to: number): void {
    const frame = Math.min(Math.max(Math.round(to), 0), this.state.length);
    if (frame === this.state.frame && !this.state.playing) return;
    this.use("seek", { frame });
    this.expect({ frame, playing: false });
  }

  togglePlaying(): void {
    const playing = !this.state.playing;
    this.press(playing ? "play" : "pause");
    this.expect({ playing });
  }

  select(parts: number[]): void {
    this.use("select", { parts });
    this.expect({ selected: parts });
  }

  /** The browser downloads it when it is ready. */
  export(format: Format, naming: Naming, in_place = false): void {
    this.downloads.expect();
    this.use("export", { format, in_place, ...naming });
  }

  private expect(changes: Partial<TimelineState>): void {
    if (!this.connection.open) return;
    Object.assign(this.unechoed, changes);
    clearTimeout(this.forgetting);
    this.forgetting = window.setTimeout(() => this.forget(), ECHO_MS);
    this.changed();
  }

  private forget(): void {
    this.unechoed = {};
    this.changed();
  }

  private changed(): void {
    this.state = { ...(this.connection.latest.timeline ?? AT_FIRST), ...this.unechoed };
    this.events.dispatchEvent(new Event("change"));
  }
}
