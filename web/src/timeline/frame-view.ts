import { MathUtils } from "three";

const MARGIN = 16; // pixels before the first frame and after the last
const WIDEST_FRAME = 48;

/** Which frames lie across a strip of pixels. */
export class FrameView {
  /** Pixels to a frame. */
  scale = 1;
  first = 0;
  width = 1;
  length = 1;
  private whole = true;

  get zoomed(): boolean {
    return !this.whole;
  }

  x(frame: number): number {
    return MARGIN + (frame - this.first) * this.scale;
  }

  frameAt(x: number): number {
    return this.first + (x - MARGIN) / this.scale;
  }

  resize(width: number, length: number): void {
    [this.width, this.length] = [Math.max(width, 4 * MARGIN), length];
    this.zoom(this.whole ? 0 : 1, MARGIN);
  }

  /** What is at `x` stays there. A factor of 0 shows everything. */
  zoom(factor: number, x: number): void {
    const [frame, least] = [this.frameAt(x), (this.width - 2 * MARGIN) / this.length];
    this.scale = MathUtils.clamp(this.scale * factor, least, Math.max(WIDEST_FRAME, least));
    this.whole = this.scale === least;
    this.pan(this.x(frame) - x);
  }

  pan(pixels: number): void {
    const most = Math.max(this.length - (this.width - 2 * MARGIN) / this.scale, 0);
    this.first = MathUtils.clamp(this.first + pixels / this.scale, 0, most);
  }

  reveal(frame: number): void {
    const x = this.x(frame);
    if (x < 0 || x > this.width) this.pan(x - this.width / 10);
  }
}
