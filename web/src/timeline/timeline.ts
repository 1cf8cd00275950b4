import { MathUtils } from "three";
import { waveform } from "../shot/waveform";
import { setText, showEach } from "../ui/children";
import { el, iconButton, setIcon } from "../ui/dom";
import { onScrub } from "../ui/scrub";
import type { Playhead } from "./playhead";

const SAME_TIME = 0.001; // seconds
const MOST_PIXELS = 1200; // to a second
const TICK_PIXELS = 70;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200];

/** Time from left to right, with a playhead. What lies along it is brought as lanes. */
export class Timeline {
  readonly tools = el("div", "group tools");
  readonly element: HTMLElement;
  duration = 1;
  private keys: number[] = [];
  private zoom = 1;
  private readonly play = iconButton("play", "Play", () => this.playhead.toggle());
  private readonly clock = el("time");
  private readonly place = el("small");
  private readonly needle = el("i", "needle");
  private readonly ruler = el("div", "ruler");
  private readonly names = el("div", "names");
  private readonly tracks = el("div", "tracks", this.ruler, this.needle);
  private readonly view = el("div", "view", this.tracks);

  constructor(readonly playhead: Playhead) {
    const previous = iconButton("previous", "Previous key", () => this.step(-1));
    const next = iconButton("next", "Next key", () => this.step(1));
    const bar = el(
      "div",
      "group bar",
      previous,
      this.play,
      next,
      this.clock,
      this.place,
      this.tools,
    );
    this.element = el("section", "panel timeline", bar, el("div", "lanes", this.names, this.view));
    this.scrubOn(this.ruler);
    this.addAudio();
    this.view.onscroll = () => this.rule();
    this.view.addEventListener("wheel", (event) => this.magnify(event), { passive: false });
    new ResizeObserver(() => this.rule()).observe(this.view);
    window.addEventListener("keydown", (event) => this.onKey(event));
  }

  show(duration: number, keys: number[]): void {
    if (Math.abs(duration - this.duration) > 0.1) this.setZoom(1);
    [this.duration, this.keys] = [Math.max(duration, SAME_TIME), keys];
    this.rule();
  }

  addLane(name: HTMLElement, track: HTMLElement): void {
    this.names.append(name);
    this.tracks.append(track);
  }

  secondsAt({ clientX }: MouseEvent): number {
    const { left, width } = this.tracks.getBoundingClientRect();
    return MathUtils.clamp((clientX - left) / width, 0, 1) * this.duration;
  }

  percent(seconds: number): string {
    return `${(100 * seconds) / this.duration}%`;
  }

  scrubOn(track: HTMLElement): void {
    onScrub(track, (event) => this.playhead.seek(this.secondsAt(event)));
  }

  update(): void {
    const { playing } = this.playhead;
    const seconds = Math.min(this.playhead.seconds, this.duration);
    const key = playing ? -1 : this.keys.findIndex((one) => Math.abs(one - seconds) < SAME_TIME);
    this.needle.style.left = this.percent(seconds);
    setText(this.clock, `${seconds.toFixed(2)} s`);
    setText(this.place, key < 0 ? "" : `Key ${key + 1} of ${this.keys.length}`);
    setIcon(this.play, playing ? "pause" : "play", playing ? "Pause" : "Play");
    if (playing && this.zoom > 1) this.reveal(seconds);
  }

  /** Only the part that is in view. */
  private addAudio(): void {
    const sound = waveform((width) => {
      const { scrollLeft } = this.view;
      const perPixel = this.duration / (width * this.zoom);
      sound.style.left = `${scrollLeft}px`;
      return [0, width].map((x) => (this.playhead.origin ?? 0) + (scrollLeft + x) * perPixel);
    });
    const lane = el("div", "audio-lane", sound);
    this.scrubOn(lane);
    this.addLane(el("div", "audio-lane", "Audio"), lane);
  }

  private step(direction: 1 | -1): void {
    const { seconds } = this.playhead;
    const keys = direction > 0 ? this.keys : this.keys.toReversed();
    const key = keys.find((one) => (one - seconds) * direction > SAME_TIME) ?? keys[0];
    if (key === undefined) return;
    this.playhead.seek(key);
    this.reveal(key);
  }

  private reveal(seconds: number): void {
    const { scrollLeft, clientWidth } = this.view;
    const x = (seconds / this.duration) * clientWidth * this.zoom;
    if (x < scrollLeft || x > scrollLeft + clientWidth) this.view.scrollLeft = x - clientWidth / 10;
  }

  private magnify(event: WheelEvent): void {
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    const { left, width } = this.view.getBoundingClientRect();
    const share = this.secondsAt(event) / this.duration;
    const most = Math.max((MOST_PIXELS * this.duration) / width, 1);
    this.setZoom(MathUtils.clamp(this.zoom * Math.exp(-event.deltaY / 400), 1, most));
    this.view.scrollLeft = share * width * this.zoom - (event.clientX - left);
    this.rule();
  }

  private setZoom(zoom: number): void {
    this.zoom = zoom;
    this.tracks.style.width = `${100 * zoom}%`;
    this.tracks.style.setProperty("--zoom", String(zoom));
  }

  /** Only the part that is in view. */
  private rule(): void {
    const { scrollLeft, clientWidth } = this.view;
    if (!clientWidth) return;
    const perPixel = this.duration / (clientWidth * this.zoom);
    const step = TICKS.find((one) => one > TICK_PIXELS * perPixel) ?? this.duration;
    const last = Math.min((scrollLeft + clientWidth) * perPixel, this.duration - 30 * perPixel);
    const ticks: [text: string, left: string][] = [];
    for (let tick = Math.floor((scrollLeft * perPixel) / step); tick * step <= last; tick++) {
      ticks.push([`${Number((tick * step).toFixed(1))} s`, this.percent(tick * step)]);
    }
    showEach(this.ruler, ticks, ([text, left]) => {
      const label = el("span", "", text);
      label.style.left = left;
      return label;
    });
  }

  private onKey(event: KeyboardEvent): void {
    const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
    if (!this.element.checkVisibility() || ctrlKey || metaKey || altKey) return;
    const taken =
      key === " " ? "button, select, summary, input:not([type=range])" : "select, input";
    if (target instanceof Element && target.matches(taken)) return;
    const keys: Record<string, () => void> = {
      " ": () => repeat || this.playhead.toggle(),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
    };
    if (keys[key]) event.preventDefault();
    keys[key]?.();
  }
}
