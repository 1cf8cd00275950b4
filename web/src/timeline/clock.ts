import type { Span } from "./strip-times";

const MEMORY_MS = 1500; // for which a report counts
const RECORDING_MS = 10_000; // and while recording, whose clock never stalls
const SAME_LAP = 0.12; // seconds

/** What the graph last said of its place in the shot. */
export interface Report {
  /** Changes when something else has the stage, or it starts or stops. */
  of: string;
  seconds: number;
  /** 0 while it is paused. */
  speed: number;
  /** The part that plays. */
  span: Span;
  loops: boolean;
}

/** Runs on between reports. They can only be late, so the earliest of the last few is believed. */
export class Clock {
  report?: Report;
  /** When each was heard, and when the shot must then have been at 0, in the page's milliseconds. */
  private origins: { heard: number; origin: number }[] = [];

  hear(report: Report | undefined, now: number): void {
    const before = this.report;
    this.report = report;
    if (report?.of !== before?.of) this.origins = [];
    if (!report?.speed || (this.origins.length && report.seconds === before?.seconds)) return;
    const { seconds, speed, span } = report;
    const origin = now - (1000 * seconds) / speed;
    if (before && seconds < before.seconds) {
      const lap = (1000 * (span[1] - span[0])) / speed;
      for (const one of this.origins) one.origin += lap;
      this.origins = this.origins.filter((one) => Math.abs(one.origin - origin) < 1000 * SAME_LAP);
    }
    const memory = span[1] === Infinity ? RECORDING_MS : MEMORY_MS;
    this.origins = this.origins.filter(({ heard }) => heard > now - memory);
    this.origins.push({ heard: now, origin });
  }

  /** Not if the graph has fallen silent, as it does for a tab that is hidden. */
  isRunning(now: number): boolean {
    return Boolean(this.report?.speed) && now < (this.origins.at(-1)?.heard ?? 0) + MEMORY_MS;
  }

  at(time: number): number {
    if (!this.report?.speed) return this.report?.seconds ?? 0;
    const { speed, loops } = this.report;
    const [first, last] = this.report.span;
    const place = (speed * (time - Math.min(...this.origins.map((one) => one.origin)))) / 1000;
    return loops && place > last && last > first
      ? first + ((place - first) % (last - first))
      : place;
  }
}
