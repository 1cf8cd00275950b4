import type { Span } from "./strip-times";

const MEMORY_MS = 1500; // how long a report is remembered
const RECORDING_MS = 10_000; // the same while recording, when the graph's clock never stalls
const SAME_LAP = 0.12; // seconds

/** The graph's latest report of its playhead. */
export interface Report {
  /** Identifies this run of playback. It changes with what is shown, and at a start or a stop. */
  of: string;
  seconds: number;
  /** The playback rate, which is 0 while paused. */
  speed: number;
  /** The range of the shot that plays. */
  span: Span;
  loops: boolean;
}

/**
 * Estimates the playhead between reports. A report can only arrive late, so the recent one that
 * implies the earliest start is trusted.
 */
export class Clock {
  report?: Report;
  /** For each report: when it came, and when the shot must have been at 0, in the page's ms. */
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

  /** Whether playback goes on. It is false once reports stop, as they do for a hidden tab. */
  isRunning(now: number): boolean {
    return Boolean(this.report?.speed) && now < (this.origins.at(-1)?.heard ?? 0) + MEMORY_MS;
  }

  /** The playhead in seconds, at a time of the page's clock in milliseconds. */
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
