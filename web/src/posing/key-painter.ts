import type { KeyMark } from "../generated";
import type { FrameView } from "../timeline/frame-view";

/** Pixels from the top, to where each ends. */
export const [RULER, LANE, HEIGHT] = [24, 64, 72];

const MIDDLE = (RULER + LANE) / 2;
const LABEL_PIXELS = 56;
const [WELL, ACCENT, PLAIN, MUTED, CURSOR] = [
  "#131218",
  "#f0b45f",
  "#d9d2c6",
  "#a59d90",
  "#58a6ff",
];
const SHAPES: Record<KeyMark["interpolation"], string> = {
  stepped: "M-.8-.8H.8V.8H-.8z",
  linear: "M0-1.15 1.15 0 0 1.15-1.15 0z",
  eased: "M.92 0A.92.92 0 1 0-.92 0 .92.92 0 1 0 .92 0z",
  fitted: "M0-1.1 1 .8H-1z",
};
const PATHS = new Map(Object.entries(SHAPES).map(([kind, shape]) => [kind, new Path2D(shape)]));

export interface Sheet {
  view: FrameView;
  fps: number;
  cursor: number;
  keys: KeyMark[];
  chosen: Set<number>;
  /** The pixels between which a box is being dragged. */
  box?: [number, number];
}

/** Only what is in view is drawn, and one key to a pixel, so a thousand cost no more than fit. */
export function paint(brush: CanvasRenderingContext2D, sheet: Sheet): void {
  const { view, box } = sheet;
  brush.font = "10px Inter, system-ui, sans-serif";
  brush.textBaseline = "middle";
  pill(brush, WELL, 0, RULER, view.width, LANE - RULER);
  paintRuler(brush, sheet);
  if (box)
    pill(brush, `${ACCENT}30`, Math.min(...box), RULER, Math.abs(box[1] - box[0]), LANE - RULER);
  paintCursor(brush, sheet);
  paintKeys(brush, sheet);
  if (!view.zoomed) return;
  const perFrame = view.width / view.length;
  const shown = Math.max(((view.width - 2 * view.x(view.first)) / view.scale) * perFrame, 12);
  pill(brush, "#ffffff14", 0, LANE + 3, view.width, 5);
  pill(brush, "#ffffff55", Math.min(view.first * perFrame, view.width - shown), LANE + 3, shown, 5);
}

function paintRuler(brush: CanvasRenderingContext2D, { view, fps }: Sheet): void {
  const second = Math.round(fps);
  const parts = Array.from({ length: second }, (_, at) => at + 1).filter((one) => !(second % one));
  const steps = [...parts, ...[2, 10, 30, 60, 300, 600, 1800, 3600].map((one) => one * second)];
  const labelled = steps.find((step) => step * view.scale >= LABEL_PIXELS) ?? view.length;
  const ticked = steps.find((step) => step * view.scale >= 6 && !(labelled % step)) ?? labelled;
  const last = Math.min(view.frameAt(view.width), view.length);
  const first = Math.max(Math.floor(view.frameAt(0) / ticked), 0) * ticked;
  brush.textAlign = "center";
  for (let frame = first; frame <= last; frame += ticked) {
    const [x, major] = [Math.round(view.x(frame)), !(frame % labelled)];
    brush.fillStyle = major ? "#ffffff55" : "#ffffff26";
    brush.fillRect(x - 0.5, RULER - (major ? 7 : 4), 1, major ? 7 : 4);
    if (!major) continue;
    brush.fillStyle = frame % second ? "#ffffff0a" : "#ffffff1c";
    brush.fillRect(x - 0.5, RULER, 1, LANE - RULER);
    brush.fillStyle = MUTED;
    brush.fillText(String(frame), x, 9);
  }
}

function paintCursor(brush: CanvasRenderingContext2D, { view, cursor }: Sheet): void {
  const [x, text] = [Math.round(view.x(cursor)), String(cursor)];
  brush.font = "600 11px Inter, system-ui, sans-serif";
  const width = brush.measureText(text).width + 12;
  pill(brush, CURSOR, x - 1, 8, 2, LANE - 8);
  pill(brush, CURSOR, x - width / 2, 0, width, 17);
  brush.fillStyle = WELL;
  brush.fillText(text, x, 9);
}

function paintKeys(brush: CanvasRenderingContext2D, { view, keys, chosen }: Sheet): void {
  const xs = keys.map(({ frame }) => view.x(frame));
  pill(brush, "#ffffff1f", xs[0], MIDDLE - 1, xs[xs.length - 1] - xs[0], 2);
  for (const selected of [false, true]) {
    let drawn = -Infinity;
    brush.strokeStyle = selected ? ACCENT : PLAIN;
    keys.forEach((key, at) => {
      const x = xs[at];
      if (chosen.has(key.frame) !== selected || x < -9 || x > view.width + 9 || x < drawn + 1)
        return;
      drawn = x;
      const room = Math.min(x - (xs[at - 1] ?? -Infinity), (xs[at + 1] ?? Infinity) - x);
      brush.fillStyle = brush.strokeStyle;
      if (room < 6) brush.fillRect(x - 0.5, MIDDLE - (key.whole ? 7 : 3), 1, key.whole ? 14 : 6);
      else paintShape(brush, key, x, Math.min(0.42 * room, 6.5));
    });
  }
}

function paintShape(brush: CanvasRenderingContext2D, key: KeyMark, x: number, size: number): void {
  const path = PATHS.get(key.interpolation) as Path2D;
  brush.save();
  brush.transform(size, 0, 0, size, x, MIDDLE);
  brush.lineWidth = 0.26;
  if (!key.whole) brush.fillStyle = WELL;
  brush.fill(path);
  brush.stroke(path);
  brush.restore();
}

function pill(
  brush: CanvasRenderingContext2D,
  colour: string,
  ...box: [x: number, y: number, width: number, height: number]
): void {
  brush.fillStyle = colour;
  brush.beginPath();
  brush.roundRect(...box, 5);
  brush.fill();
}
