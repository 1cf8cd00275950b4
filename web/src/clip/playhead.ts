import type { Connection } from "../connection";
import type { Playhead } from "../timeline/timeline";
import { throttled } from "../ui/throttled";

const ECHO_MS = 5000; // the longest that a place is held without the graph's word
const LONGEST_GUESS = 0.25; // seconds

/** The place in the open clip. The graph tells it ten times a second, and it runs on between. */
export class ClipPlayhead implements Playhead {
  private heard = 0;
  private sought = { at: 0, when: -ECHO_MS };
  private readonly send = throttled(() => {
    if (this.seeking) this.play({ at: this.sought.at, paused: true });
  });

  constructor(private readonly connection: Connection) {
    connection.on("transport", ({ state, seconds }) => {
      this.heard = performance.now();
      const arrived = state === "paused" && Math.abs(seconds - this.sought.at) < 0.001;
      if (arrived || state === "idle") this.sought.when = -ECHO_MS;
    });
  }

  get playing(): boolean {
    return !this.seeking && this.connection.latest.transport?.state === "playing";
  }

  /** A take's clip is its trimmed part. */
  get origin(): number {
    const { project, clip } = this.connection.latest;
    return project?.takes.find(({ id }) => id === clip?.take)?.trim?.[0] ?? 0;
  }

  get seconds(): number {
    if (this.seeking) return this.sought.at;
    const since = Math.min((performance.now() - this.heard) / 1000, LONGEST_GUESS);
    return (this.connection.latest.transport?.seconds ?? 0) + (this.playing ? since : 0);
  }

  seek(at: number): void {
    const { state, seconds } = this.connection.latest.transport ?? {};
    if (!this.seeking && state === "paused" && seconds === at) return;
    this.sought = { at, when: performance.now() };
    this.send();
  }

  toggle(): void {
    this.play(this.seeking ? { at: this.sought.at, paused: false } : { paused: this.playing });
    this.sought.when = -ECHO_MS;
  }

  private get seeking(): boolean {
    return performance.now() < this.sought.when + ECHO_MS;
  }

  private play(place: { at?: number; paused: boolean }): void {
    this.connection.send({ type: "clip", verb: "play_clip", arguments: place });
  }
}
