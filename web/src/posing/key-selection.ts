import type { KeyMark } from "../generated";
import type { Interpolation } from "./protocol";
import type { TimelineRemote } from "./remote";

const ECHO_MS = 2500; // the longest that an edit is shown without the graph's word

export interface Shift {
  by: number;
  copy: boolean;
}

/** The keys that this tab has selected, and the edits to them. */
export class KeySelection {
  frames = new Set<number>();
  /** As the graph has them, or as it soon will. */
  keys: KeyMark[] = [];
  private heard?: KeyMark[];
  private forgetting?: number;

  constructor(
    private readonly remote: TimelineRemote,
    private readonly changed: () => void,
  ) {
    remote.onChange(() => {
      if (remote.keys !== this.heard) this.catchUp();
      // After a grab, the next edit is meant for the key that it makes.
      if (remote.state.held.length && this.frames.size) this.choose([]);
    });
  }

  /** What an edit acts on: the selection, or else the key at the cursor. */
  get targets(): KeyMark[] {
    const frames = this.frames.size ? this.frames : new Set([this.remote.state.frame]);
    return this.keys.filter(({ frame }) => frames.has(frame));
  }

  choose(frames: Iterable<number>): void {
    this.frames = new Set(frames);
    this.changed();
  }

  /** The keys and the selection as they would be. The key at 0 stays where it is. */
  shifted({ by, copy }: Shift): { keys: KeyMark[]; chosen: Set<number> } {
    const moving = this.movable(copy);
    const arrivals = moving.map((key) => ({ ...key, frame: key.frame + by }));
    const chosen = new Set(arrivals.map(({ frame }) => frame));
    const gone = new Set(copy ? [] : moving);
    const others = this.keys.filter((key) => !gone.has(key) && !chosen.has(key.frame));
    return { keys: [...others, ...arrivals].sort((a, b) => a.frame - b.frame), chosen };
  }

  movable(copy: boolean): KeyMark[] {
    return this.targets.filter(({ frame }) => copy || frame);
  }

  shift(shift: Shift): void {
    const frames = this.movable(shift.copy).map(({ frame }) => frame);
    if (!shift.by || !frames.length) return;
    this.remote.use("move_keys", { frames, ...shift });
    ({ keys: this.keys, chosen: this.frames } = this.shifted(shift));
    this.runAhead();
  }

  duplicateAtCursor(): void {
    const [first] = this.targets;
    if (first) this.shift({ by: this.remote.state.frame - first.frame, copy: true });
  }

  /** With none that can be deleted, the graph says why. */
  delete(): void {
    const able = this.movable(false);
    const frames = (able.length ? able : this.targets).map(({ frame }) => frame);
    this.remote.use("delete_keys", { frames });
  }

  interpolate(kind: Interpolation): void {
    const frames = new Set(this.targets.map(({ frame }) => frame));
    this.remote.use("interpolate", { frames: [...frames], kind });
    this.keys = this.keys.map((key) =>
      frames.has(key.frame) ? { ...key, interpolation: kind } : key,
    );
    this.runAhead();
  }

  private runAhead(): void {
    clearTimeout(this.forgetting);
    this.forgetting = window.setTimeout(() => this.catchUp(), ECHO_MS);
    this.changed();
  }

  private catchUp(): void {
    this.keys = this.heard = this.remote.keys;
    this.choose(this.keys.map(({ frame }) => frame).filter((frame) => this.frames.has(frame)));
  }
}
