import type { Playhead } from "../timeline/timeline";
import { throttled } from "../ui/throttled";
import type { LayersRemote } from "./remote";

const ECHO_MS = 2000; // the longest that a place is held without the graph's word
const LONGEST_GUESS = 0.25; // seconds

/** The place in the layers. The graph tells it ten times a second, and it runs on between. */
export class LayersPlayhead implements Playhead {
  private heard = 0;
  private sought = { at: 0, when: -ECHO_MS };
  private readonly send = throttled(() => {
    if (this.seeking) this.remote.use("play", { at: this.sought.at, paused: true });
  });

  constructor(private readonly remote: LayersRemote) {
    remote.connection.on("transport", ({ state, seconds }) => {
      this.heard = performance.now();
      const arrived = state === "paused" && Math.abs(seconds - this.sought.at) < 0.005;
      if (arrived || remote.recording) this.sought.when = -ECHO_MS;
    });
  }

  get playing(): boolean {
    return !this.seeking && this.remote.connection.latest.transport?.state !== "paused";
  }

  get seconds(): number {
    if (this.seeking) return this.sought.at;
    const { layering, speed = 1 } = this.remote.connection.latest.transport ?? {};
    const since = Math.min((performance.now() - this.heard) / 1000, LONGEST_GUESS);
    const moving = this.playing && (this.remote.length > 0 || this.remote.recording);
    return Math.max((layering?.playhead ?? 0) + (moving ? speed * since : 0), 0);
  }

  seek(at: number): void {
    if (this.remote.recording) return;
    this.sought = { at: Math.min(at, this.remote.length), when: performance.now() };
    this.send();
  }

  toggle(): void {
    if (this.remote.recording) return;
    this.remote.use("play", this.seeking ? { at: this.sought.at } : { paused: this.playing });
    this.sought.when = -ECHO_MS;
  }

  private get seeking(): boolean {
    return performance.now() < this.sought.when + ECHO_MS;
  }
}
