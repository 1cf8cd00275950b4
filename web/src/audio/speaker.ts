import { clock, report } from "../timeline/playhead";
import { toast } from "../ui/toast";
import { playSpan, sound, track } from "./soundtrack";

const TICK_MS = 10;
// In seconds: the drift allowed, a scrub's snippet, the lead time to start a sound, and a fade.
const [TOLERANCE, SNIPPET, NOTICE, FADE] = [0.025, 0.1, 0.012, 0.003];

interface Playing {
  /** Identifies what is playing, so that any change restarts it. It is empty for a snippet. */
  of: string;
  /** The time on the audio context's clock at which the shot is at 0. */
  origin: number;
  stop(when: number): void;
}

/** Plays the audio in step with the graph's playhead. */
class Speaker {
  muted = false;
  private output?: GainNode;
  private playing?: Playing;
  private asked = false;

  constructor() {
    let before = report.value;
    report.subscribe((now) => {
      const scrubbed = now?.of === before?.of && now?.seconds !== before?.seconds;
      if (now && !now.speed && scrubbed && this.output?.context.state === "running")
        this.start(this.output, "", [now.seconds, now.seconds + SNIPPET], 1);
      before = now;
    });
    for (const gesture of ["pointerdown", "keydown"])
      addEventListener(gesture, () => (this.output?.context as AudioContext)?.resume(), true);
    setInterval(() => this.keepUp(), TICK_MS);
  }

  private keepUp(): void {
    if (!sound.value && !this.output) return;
    this.output ??= loudspeaker();
    const [output, { id, offset, volume }] = [this.output, track.value];
    const context = output.context as AudioContext;
    const gain = this.muted ? 0 : volume;
    if (output.gain.value !== Math.fround(gain)) output.gain.value = gain;
    if (!(clock.isRunning(performance.now()) && clock.report && sound.value)) {
      if (this.playing?.of) this.fadeOut(context.currentTime);
    } else if (context.state === "running") {
      const { speed, span } = clock.report;
      const when = context.currentTime + NOTICE;
      const place = clock.at(heardAt(context, when));
      const of = [clock.report.of, id, offset, span].join();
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
    this.fadeOut(when);
    const fader = new GainNode(output.context, { gain: 0 });
    fader.connect(output);
    fader.gain.setTargetAtTime(1, when, FADE / 3);
    if (!of) fader.gain.setTargetAtTime(0, when + SNIPPET - 4 * FADE, FADE);
    const wait = Math.max(-from, 0); // the rest of a count-in
    const source = playSpan(fader, when + wait / speed, [from + wait, to], speed);
    const stop = (end: number) => {
      fader.gain.cancelScheduledValues(end).setTargetAtTime(0, end, FADE / 3);
      source?.stop(end + 3 * FADE);
    };
    this.playing = { of, origin: when - from / speed, stop };
  }

  private fadeOut(when: number): void {
    this.playing?.stop(when);
    this.playing = undefined;
  }
}

export const speaker = new Speaker();

function loudspeaker(): GainNode {
  const gain = new GainNode(new AudioContext());
  gain.connect(gain.context.destination);
  return gain;
}

/** The time on the page's clock at which a moment of the audio context's clock is heard. */
function heardAt(context: AudioContext, when: number): number {
  const { contextTime, performanceTime } = context.getOutputTimestamp();
  if (contextTime && performanceTime) return performanceTime + 1000 * (when - contextTime);
  return performance.now() + 1000 * (when - context.currentTime + (context.outputLatency ?? 0));
}
