import type { Connection } from "../connection";
import { throttled } from "../ui/throttled";

const ECHO_MS = 3000; // the longest that a place is held without the graph's word
const LONGEST_GUESS = 0.25; // seconds

export interface Playhead {
  readonly seconds: number;
  readonly playing: boolean;
  /** The second of the shot at which its own time begins. */
  readonly origin?: number;
  /** Pauses there. */
  seek(seconds: number): void;
  toggle(): void;
}

export interface Place {
  at?: number;
  paused: boolean;
}

/** The recorder tells its place ten times a second. This runs on between, and ahead of a seek. */
export abstract class TransportPlayhead implements Playhead {
  private heard = 0;
  private sought = { at: 0, when: -ECHO_MS };
  private readonly send = throttled(() => {
    if (this.seeking) this.play({ at: this.sought.at, paused: true });
  });

  /** The recorder may come to rest up to `slack` seconds from where it was sent. */
  constructor(
    protected readonly connection: Connection,
    slack: number,
  ) {
    connection.on("transport", ({ state, seconds }) => {
      this.heard = performance.now();
      const arrived = Math.abs(seconds - this.sought.at) < slack;
      if (state === "paused" ? arrived : state !== "playing") this.sought.when = -ECHO_MS;
    });
  }

  get playing(): boolean {
    const { state = "idle" } = this.connection.latest.transport ?? {};
    return !this.seeking && state !== "paused" && state !== "idle";
  }

  get seconds(): number {
    if (this.seeking) return this.sought.at;
    const since = Math.min((performance.now() - this.heard) / 1000, LONGEST_GUESS);
    return this.after(this.playing ? since : 0);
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

  /** The place, when it has played for so many seconds since it was told. */
  protected abstract after(seconds: number): number;

  protected abstract play(place: Place): void;

  private get seeking(): boolean {
    return performance.now() < this.sought.when + ECHO_MS;
  }
}
