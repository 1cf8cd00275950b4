import type { Take } from "../generated";
import { waveform } from "../shot/waveform";
import { el } from "../ui/dom";
import { duration, span, type TakesRemote } from "./remote";

const SHORTEST = 0.1; // seconds
const SEEK_MS = 70;
const THUMB = 10; // pixels, as in the style sheet

/** A take's whole length: drag in it to scrub, and drag its two ends to trim. */
export class TrimBar {
  private readonly playhead = this.slider("Place in the take", "playhead");
  private readonly ends = [this.slider("Trim start", "end"), this.slider("Trim end", "end")];
  private readonly sound = waveform((width) => {
    const whole = Number(this.playhead.max);
    const margin = (whole * THUMB) / 2 / (width - THUMB);
    return [-margin, whole + margin];
  });
  readonly element = el("div", "trim", this.sound, el("i"), this.playhead, ...this.ends);
  private take?: Take;
  private dragging = false;
  private seeking?: number;

  constructor(private readonly remote: TakesRemote) {}

  show(take: Take, seconds: number): void {
    this.take = take;
    if (this.dragging) return;
    [this.playhead, ...this.ends].forEach((slider, index) => {
      slider.max = String(duration(take));
      slider.valueAsNumber = [seconds, ...span(take)][index];
    });
    this.shade();
  }

  private slider(ariaLabel: string, className: string): HTMLInputElement {
    const slider = Object.assign(el("input", className), { type: "range", step: "any", ariaLabel });
    slider.oninput = () => this.drag(slider);
    slider.onchange = () => this.release(slider);
    slider.onblur = () => Object.assign(this, { dragging: false });
    return slider;
  }

  private drag(slider: HTMLInputElement): void {
    const [first, last] = this.ends;
    this.dragging = true;
    if (slider === first)
      first.valueAsNumber = Math.min(first.valueAsNumber, last.valueAsNumber - SHORTEST);
    if (slider === last)
      last.valueAsNumber = Math.max(last.valueAsNumber, first.valueAsNumber + SHORTEST);
    this.playhead.value = slider.value;
    this.shade();
    this.seeking ??= window.setTimeout(() => this.seek(), SEEK_MS);
  }

  private release(slider: HTMLInputElement): void {
    const [start, end] = this.ends.map((one) => one.valueAsNumber);
    if (this.take && slider !== this.playhead) this.remote.use("trim", this.take, { start, end });
    this.seek();
    this.dragging = false;
  }

  private seek(): void {
    clearTimeout(this.seeking);
    this.seeking = undefined;
    const at = this.playhead.valueAsNumber;
    if (this.take) this.remote.use("play", this.take, { at, paused: true, loop: true });
  }

  private shade(): void {
    const [start, end] = this.ends.map((one) => one.valueAsNumber / Number(one.max));
    this.element.style.setProperty("--start", String(start));
    this.element.style.setProperty("--end", String(end));
  }
}
