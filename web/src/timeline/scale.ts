export const MARGIN = 12; // pixels before 0 and after the end
const WIDEST_FRAME = 48;
const [LABEL_PIXELS, TICK_PIXELS] = [56, 7];

/** Maps seconds to the lanes' pixels. With no `zoom`, everything from 0 to `extent` is in view. */
export class Scale {
  /** Pixels per second. */
  readonly zoom: number;
  /** The time at the left edge, in seconds. */
  readonly first: number;

  constructor(
    readonly width: number,
    readonly extent: number,
    readonly fps: number,
    { zoom = 0, first = 0 } = {},
  ) {
    this.zoom = Math.max(Math.min(zoom, WIDEST_FRAME * fps), this.room / extent);
    this.first = Math.max(Math.min(first, extent - this.room / this.zoom), 0);
  }

  get isWhole(): boolean {
    return this.zoom <= this.room / this.extent;
  }

  x(seconds: number): number {
    return MARGIN + (seconds - this.first) * this.zoom;
  }

  secondsAt(x: number): number {
    return this.first + (x - MARGIN) / this.zoom;
  }

  /** The view after zooming by a factor, with the time at pixel `x` kept in place. */
  zoomed(factor: number, x: number) {
    const { zoom } = new Scale(this.width, this.extent, this.fps, { zoom: this.zoom * factor });
    return { zoom, first: this.secondsAt(x) - (x - MARGIN) / zoom };
  }

  panned(pixels: number) {
    return { zoom: this.zoom, first: this.first + pixels / this.zoom };
  }

  /** The ruler's ticks in view. Whole seconds are labelled in seconds, and the rest in frames. */
  ticks(): { x: number; label: string }[] {
    const second = Math.max(Math.round(this.fps), 1);
    const parts = Array.from({ length: second }, (_, at) => at + 1).filter(
      (one) => !(second % one),
    );
    const steps = [...parts, ...[2, 5, 10, 30, 60, 300, 600, 3600].map((one) => one * second)];
    const pixels = (frames: number) => (frames * this.zoom) / this.fps;
    const labelled = steps.find((step) => pixels(step) >= LABEL_PIXELS) ?? 7200 * second;
    const step = steps.find((one) => pixels(one) >= TICK_PIXELS && !(labelled % one)) ?? labelled;
    const ticks = [];
    let frame = Math.ceil((this.first * this.fps) / step) * step;
    for (; this.x(frame / this.fps) <= this.width; frame += step) {
      const label = frame % second ? `${frame}` : `${frame / second} s`;
      ticks.push({ x: this.x(frame / this.fps), label: frame % labelled ? "" : label });
    }
    return ticks;
  }

  private get room(): number {
    return Math.max(this.width - 2 * MARGIN, 1);
  }
}
