import { lengthOf } from "../layers/protocol";
import type { Channels } from "../protocol";
import { span } from "../takes/remote";

const MEMORY_MS = 1500; // for which a report counts
const RECORDING_MS = 10_000; // and while recording, whose clock never stalls
const SAME_LAP = 0.12; // seconds

/** What the graph last said of its place in the shot. Times are the shot's seconds. */
export interface Report {
  /** Changes when something else has the stage, or it starts or stops. */
  of: string;
  seconds: number;
  /** 0 while it is paused. */
  speed: number;
  /** The part that is heard. */
  span: [number, number];
  loops: boolean;
}

export function reportOf(latest: Partial<Channels>): Report | undefined {
  const { transport, timeline, project, clip } = latest;
  if (timeline?.on_stage) {
    const { frame, fps, length, playing, loop } = timeline;
    // A frame is reported from half a frame before it is reached.
    const seconds = (frame - (playing ? 0.5 : 0)) / fps;
    const [of, speed] = [`keys ${playing}`, Number(playing)];
    return { of, seconds, speed, span: [0, length / fps], loops: loop };
  }
  if (!transport || transport.state === "idle") return undefined;
  const { state, seconds, layering } = transport;
  const speed = state === "paused" ? 0 : transport.speed;
  const of = `${transport.take} ${speed}`;
  if (state === "counting" || state === "recording") {
    if (state === "counting" && !seconds) return undefined; // it waits for a hand
    const place = layering?.playhead ?? (state === "counting" ? -seconds : seconds);
    return { of: `new ${of}`, seconds: place, speed, span: [0, Infinity], loops: false };
  }
  if (layering) {
    const whole = project && lengthOf(project.stack);
    if (!whole) return undefined;
    return { of: `layers ${of}`, seconds, speed, span: [0, whole], loops: true };
  }
  const take = project?.takes.find(({ id }) => id === (transport.take ?? clip?.take));
  const [first, last] = take ? span(take) : [0, clip?.result?.duration ?? 0];
  const place = seconds + (transport.take ? 0 : first); // a take's clip is its trimmed part
  return { of, seconds: place, speed, span: [first, last], loops: true };
}

/** Runs on between reports. They can only be late, so the earliest of the last few is believed. */
export class ShotPlayhead {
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
