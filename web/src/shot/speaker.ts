import type { Connection } from "../connection";
import { toast } from "../ui/toast";
import { reportOf, ShotPlayhead } from "./playhead";
import { soundtrack } from "./soundtrack";

const TICK_MS = 10;
// Seconds: how far it may stray, a scrub's snippet, the notice that a voice needs, and its fades.
const [TOLERANCE, SNIPPET, NOTICE, FADE] = [0.025, 0.1, 0.012, 0.003];

interface Playing {
  /** All that would make it sound otherwise. */
  of: string;
  /** When the shot is at 0, on the context's clock. */
  origin: number;
  stop(when: number): void;
}

/** Plays the audio in step with the graph's playhead. */
export class Speaker {
  readonly playhead = new ShotPlayhead();
  muted = false;
  private output?: GainNode;
  private playing?: Playing;
  private asked = false;

  constructor(private readonly connection: Connection) {
    for (const channel of ["transport", "timeline", "project"] as const)
      connection.on(channel, () => this.hear());
    for (const gesture of ["pointerdown", "keydown"])
      addEventListener(gesture, () => (this.output?.context as AudioContext)?.resume(), true);
    setInterval(() => this.keepUp(), TICK_MS);
  }

  private hear(): void {
    const [before, report] = [this.playhead.report, reportOf(this.connection.latest)];
    this.playhead.hear(report, performance.now());
    const scrubbed = report?.of === before?.of && report?.seconds !== before?.seconds;
    if (report && !report.speed && scrubbed && this.output?.context.state === "running")
      this.start(this.output, "", [report.seconds, report.seconds + SNIPPET], 1);
    this.keepUp();
  }

  private keepUp(): void {
    if (!soundtrack.buffer && !this.output) return;
    this.output ??= loudspeaker();
    const output = this.output;
    const [{ playhead }, { id, volume }] = [this, soundtrack.track];
    const context = output.context as AudioContext;
    const gain = this.muted ? 0 : volume;
    if (output.gain.value !== Math.fround(gain)) output.gain.value = gain;
    const running = playhead.isRunning(performance.now()) && this.connection.open;
    if (!(running && playhead.report && soundtrack.buffer)) {
      if (this.playing?.of) this.hush(context.currentTime);
    } else if (context.state === "running") {
      const { speed, span } = playhead.report;
      const when = context.currentTime + NOTICE;
      const place = playhead.at(heardAt(context, when));
      const of = [playhead.report.of, id, soundtrack.begins, span].join();
      const astray = Math.abs(when - place / speed - (this.playing?.origin ?? 0)) > TOLERANCE;
      if (astray || of !== this.playing?.of) this.start(output, of, [place, span[1]], speed, when);
    } else if (!this.asked && !navigator.userActivation?.hasBeenActive) {
      this.asked = true;
      toast("Click anywhere to hear the audio");
    }
  }

  private start(
    output: GainNode,
    of: string,
    [from, to]: [number, number],
    speed: number,
    when = output.context.currentTime + NOTICE,
  ): void {
    this.hush(when);
    const fader = new GainNode(output.context, { gain: 0 });
    fader.connect(output);
    fader.gain.setTargetAtTime(1, when, FADE / 3);
    if (!of) fader.gain.setTargetAtTime(0, when + SNIPPET - 4 * FADE, FADE);
    const wait = Math.max(-from, 0); // of a count-in
    const voice = soundtrack.voice(fader, when + wait / speed, [from + wait, to], speed);
    const stop = (end: number) => {
      fader.gain.cancelScheduledValues(end).setTargetAtTime(0, end, FADE / 3);
      voice?.stop(end + 3 * FADE);
    };
    this.playing = { of, origin: when - from / speed, stop };
  }

  private hush(when: number): void {
    this.playing?.stop(when);
    this.playing = undefined;
  }
}

function loudspeaker(): GainNode {
  const gain = new GainNode(new AudioContext());
  gain.connect(gain.context.destination);
  return gain;
}

/** When a moment of the context's clock leaves the loudspeakers, on the page's. */
function heardAt(context: AudioContext, when: number): number {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  if (contextTime && performanceTime) return performanceTime + 1000 * (when - contextTime);
  return performance.now() + 1000 * (when - context.currentTime + (context.outputLatency ?? 0));
}
