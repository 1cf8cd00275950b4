// The curve editor: degrees and centimetres over the shot's time.
import { computed } from "@preact/signals";
import { transaction } from "../editor";
import type { Curve, CurveKey } from "../generated";
import { Button } from "../ui/controls";
import { drag } from "../ui/gesture";
import { rounded } from "../ui/words";
import { roundStep } from "./curve-maths";
import { ACCENT, type Brush, LABEL_FONT, Picture, PLAIN } from "./lanes";
import { range } from "./range";
import { frameAt, hiddenAxes, sheet, shownSelection, xOf } from "./sheet";
import {
  dragReadout,
  frameValues,
  type Mark,
  perPixel,
  plot,
  pressKeys,
  valueRange,
  yOf,
} from "./sheet-edits";
import { SheetLane, SheetTools } from "./sheet-view";
import type { Span } from "./strip-times";

const COLOURS: Record<string, string> = { ".x": "#ff6257", ".y": "#56d18b", ".z": "#58a6ff" };
const [HANDLE, REACH, GRID] = [34, 7, 28]; // pixels
const SIDES = ["into", "out_of"] as const;

interface Handle {
  curve: Curve;
  key: CurveKey;
  side: (typeof SIDES)[number];
  x: number;
  y: number;
}

const curves = computed(() => sheet.value?.curves ?? []);
const isChosen = ({ name }: Curve, { frame }: CurveKey) =>
  shownSelection.value.get(name)?.has(frame);

// Fit the view when other curves are shown, but leave it alone after an edit.
computed(() => curves.value.length && `${sheet.value?.strip} ${sheet.value?.curvesOf}`).subscribe(
  (shown) => shown && frameValues(curves.value.flatMap(({ values }) => values)),
);

export const CurveEditor = () => (
  <SheetLane view="curves" press={press}>
    <Picture label="The curves" paint={paint} />
  </SheetLane>
);

export function CurveTools() {
  const toggle = (axis: string) => {
    const hidden = hiddenAxes.value;
    const others = hidden.includes(axis) ? hidden.replace(axis, "") : hidden + axis;
    hiddenAxes.value = others.length < 3 ? others : "";
  };
  return (
    <SheetTools>
      {[..."xyz"].map((axis) => (
        <Button
          key={axis}
          class="repeats"
          label={`Show ${axis}`}
          style={`color: ${COLOURS[`.${axis}`]}`}
          on={!hiddenAxes.value.includes(axis)}
          act={() => toggle(axis)}
        >
          {axis.toUpperCase()}
        </Button>
      ))}
    </SheetTools>
  );
}

/** Zooms the value axis by a factor, about the value under the pointer. */
export function zoomValues(factor: number, { target, clientY }: MouseEvent): void {
  const value =
    valueRange.value[1] - (clientY - (target as Element).getBoundingClientRect().top) * perPixel();
  valueRange.value = valueRange.value.map((one) => value + (one - value) / factor) as Span;
}

export function panValues([low, high]: Span, pixels: number): void {
  valueRange.value = [low + pixels * perPixel(), high + pixels * perPixel()];
}

/** The tangent handles of the selected keys, with their pixels. */
function handles(): Handle[] {
  const across = xOf(1) - xOf(0);
  return curves.value.flatMap((curve) =>
    curve.keys.flatMap((key) =>
      SIDES.flatMap((side, way) => {
        const slope = key[side];
        if (slope === null || !isChosen(curve, key)) return [];
        const down = -slope / perPixel();
        const reach = ((way ? 1 : -1) * HANDLE) / Math.hypot(across, down);
        const [x, y] = [xOf(key.frame) + across * reach, yOf(key.value) + down * reach];
        return { curve, key, side, x, y };
      }),
    ),
  );
}

const marks = (): Mark[] =>
  curves.value.flatMap(({ name, keys }) =>
    keys.map(({ frame, value }): Mark => ({ cell: [name, frame], x: xOf(frame), y: yOf(value) })),
  );

function press(down: PointerEvent): void {
  const { left, top } = (down.currentTarget as Element).getBoundingClientRect();
  const gap = ({ x, y }: Mark | Handle) =>
    Math.hypot(x + left - down.clientX, y + top - down.clientY);
  const [handle] = handles().sort((a, b) => gap(a) - gap(b));
  if (!handle || gap(handle) > REACH || marks().some((one) => gap(one) < gap(handle))) {
    pressKeys(down, marks());
    return;
  }
  const { curve, key, side } = handle;
  const turning = transaction("curves/handles", { curve: curve.name, frame: key.frame });
  const [into, out] = SIDES.map((one) =>
    Math.atan2(key[one] ?? Infinity, perPixel() * (xOf(1) - xOf(0))),
  );
  let slopes = {};
  drag(down, {
    // The two handles stay in line, unless Alt is held or they are broken already.
    move({ clientX, clientY, altKey }) {
      const way = side === "into" ? -1 : 1;
      const frames = Math.max(way * (clientX - left - xOf(key.frame)), 2) / (xOf(1) - xOf(0));
      const slope = (way * (yOf(key.value) + top - clientY) * perPixel()) / frames;
      slopes =
        altKey || Math.abs(into - out) > 0.1 ? { [side]: slope } : { into: slope, out_of: slope };
      dragReadout.value = `${rounded(slope)}${curve.unit} a frame`;
      turning.preview(slopes);
    },
    end: () => turning.commit(slopes).finally(() => (dragReadout.value = "")),
    cancel: () => turning.discard().finally(() => (dragReadout.value = "")),
  });
}

function paint(brush: Brush, width: number, height: number): void {
  plot.height = height;
  paintGrid(brush, width, height);
  for (const curve of curves.value) {
    brush.strokeStyle = COLOURS[curve.name.slice(-2)] ?? "#e58fc2";
    brush.lineWidth = 1.3;
    brush.setLineDash(isDashed(curve) ? [5, 3] : []);
    brush.beginPath();
    curve.frames.forEach((frame, at) => {
      brush.lineTo(xOf(frame), yOf(curve.values[at]));
    });
    brush.stroke();
  }
  brush.setLineDash([]);
  [brush.strokeStyle, brush.lineWidth] = [ACCENT, 1];
  for (const { key, x, y } of handles()) {
    brush.beginPath();
    brush.moveTo(xOf(key.frame), yOf(key.value));
    brush.lineTo(x, y);
    brush.moveTo(x + 3, y);
    brush.arc(x, y, 3, 0, 2 * Math.PI);
    brush.stroke();
  }
  for (const curve of curves.value) {
    for (const key of curve.keys) {
      const size = isChosen(curve, key) ? 3.5 : 2.2;
      brush.fillStyle = isChosen(curve, key) ? ACCENT : PLAIN;
      brush.fillRect(xOf(key.frame) - size, yOf(key.value) - size, 2 * size, 2 * size);
    }
  }
}

/** Angles are dashed when positions are shown with them. */
const isDashed = ({ unit }: Curve) => unit === "°" && curves.value.some((one) => one.unit === "cm");

function paintGrid(brush: Brush, width: number, height: number): void {
  const [step, [low, high]] = [roundStep(GRID * perPixel()), valueRange.value];
  const units = [...new Set(curves.value.map(({ unit }) => unit))];
  const unit = units.length === 1 ? units[0].replace("cm", " cm") : "";
  const [start, end] = range.value?.map((one) => xOf(frameAt(one))) ?? [0, 0];
  brush.font = LABEL_FONT;
  for (let line = Math.ceil(low / step); line * step < high; line++) {
    brush.globalAlpha = line ? 0.14 : 0.4;
    brush.fillRect(0, yOf(line * step), width, 1);
    brush.globalAlpha = 1;
    brush.fillText(`${rounded(line * step, 4)}${unit}`, 3, yOf(line * step) - 2);
  }
  brush.fillStyle = "#4fd0dd14";
  brush.fillRect(start, 0, end - start, height);
}
