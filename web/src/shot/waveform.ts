import { el } from "../ui/dom";
import { PEAKS_A_SECOND, soundtrack } from "./soundtrack";

const painters: (() => void)[] = [];

/**
 * The audio between two of the shot's seconds, which `shown` gives for so many pixels' width.
 * It takes its size and its colour from its style, and no room unless the project has audio.
 */
export function waveform(shown: (width: number) => number[]): HTMLCanvasElement {
  const canvas = Object.assign(el("canvas", "waveform"), { ariaLabel: "The audio's waveform" });
  let [width, height, painted] = [0, 0, ""];
  new ResizeObserver(() => {
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
  }).observe(canvas);
  painters.push(() => {
    if (!width) return;
    const [from, to] = shown(width).map((seconds) => seconds - soundtrack.begins);
    const wanted = [from, to, width, height, soundtrack.track.id].join();
    if (wanted === painted) return;
    painted = wanted;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    paint(canvas, from, to);
  });
  return canvas;
}

export function paintWaveforms(): void {
  if (soundtrack.buffer) for (const painter of painters) painter();
}

function paint(canvas: HTMLCanvasElement, from: number, to: number): void {
  const { width, height } = canvas;
  const brush = canvas.getContext("2d") as CanvasRenderingContext2D;
  const [{ peaks }, bins] = [soundtrack, ((to - from) * PEAKS_A_SECOND) / width];
  // Each column has the same peaks wherever it is drawn, so that it does not flicker as it scrolls.
  const start = Math.round((from * PEAKS_A_SECOND) / bins);
  brush.fillStyle = getComputedStyle(canvas).color;
  for (let x = 0; x < width; x++) {
    const first = Math.floor((start + x) * bins);
    const end = Math.min(Math.max(Math.floor((start + x + 1) * bins), first + 1), peaks.length);
    if (!(end > 0 && first < end)) continue;
    let peak = 0;
    for (let bin = Math.max(first, 0); bin < end; bin++) peak = Math.max(peak, peaks[bin]);
    const size = Math.max(peak * (height - 2), 1);
    brush.fillRect(x, (height - size) / 2, 1, size);
  }
}
