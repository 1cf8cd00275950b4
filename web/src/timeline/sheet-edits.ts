// Selecting and editing keys, in the dope sheet and in the curve editor.
import { batch, signal } from "@preact/signals";
import { type Arguments, edit, transaction } from "../editor";
import { drag, type Gesture } from "../ui/gesture";
import { toast } from "../ui/toast";
import { rounded } from "../ui/words";
import {
  asJson,
  type Cell,
  cellsOf,
  framesIn,
  type Move,
  movedSelection,
  paddedRange,
  roundStep,
  type Selection,
  selectionOf,
} from "./curve-maths";
import { lanesBox, scale, secondsAt, snapMarks, zoom } from "./lanes";
import { fps, playhead, seek, seekFrame } from "./playhead";
import { range, subject } from "./range";
import { MARGIN, Scale } from "./scale";
import {
  active,
  carried,
  editable,
  fetchSheet,
  frameAt,
  secondsOf,
  selection,
  sheet,
  sheetView,
} from "./sheet";
import { endOf, type Span } from "./strip-times";

type Tangent = NonNullable<Arguments<"curves/tangents">["kind"]>;
export const TANGENTS: Tangent[] = ["auto", "flat", "free", "linear", "stepped"];
/** A key and its position, in the pixels of its canvas. */
export interface Mark {
  cell: Cell;
  x: number;
  y: number;
}

const REACH = 8; // pixels
const NOT_KEYS = "Reduce this strip to keys first, or choose a range and clean it up";

export const snapping = signal(true);
/** A readout of the drag that is under way. */
export const dragReadout = signal("");
/** The corners of the selection box that is being drawn. */
export const box = signal<number[] | undefined>(undefined);
/** The values at the bottom and the top of the curve editor. */
export const valueRange = signal<Span>([-1, 1]);
export const plot = { height: 1 };
export const yOf = (value: number): number =>
  (plot.height * (valueRange.value[1] - value)) / (valueRange.value[1] - valueRange.value[0]);
export const perPixel = (): number => (valueRange.value[1] - valueRange.value[0]) / plot.height;

export const selectedKeys = () =>
  (sheet.value?.curves ?? []).flatMap(({ name, keys }) =>
    keys.filter(({ frame }) => selection.value.get(name)?.has(frame)),
  );
const cursor = () => Math.max(Math.round(frameAt(playhead.value)), 0);
const keys = (chosen = selection.value) => ({ keys: asJson(chosen) });
const canEdit = () => editable.value || Boolean(toast(NOT_KEYS));

export async function moveSelected(move: Move, chosen = selection.value): Promise<void> {
  if (canEdit() && (await edit("curves/move", { ...keys(chosen), ...move })))
    selection.value = movedSelection(chosen, move);
}

export async function deleteSelected(): Promise<void> {
  if (canEdit() && (await edit("curves/delete", keys()))) selection.value = new Map();
}

export const setTangents = (kind: Tangent) =>
  canEdit() && edit("curves/tangents", { ...keys(), kind });

export const nextTangents = (among = TANGENTS) =>
  setTangents(among[(among.indexOf(selectedKeys()[0]?.tangent as Tangent) + 1) % among.length]);

export const addKeys = () =>
  canEdit() && edit("curves/key", keys(selectionOf(active.value.map((name) => [name, cursor()]))));

/** Moves or copies keys so that the first of them is at the playhead. */
export const toPlayhead = (copy: boolean, chosen = selection.value) =>
  moveSelected({ by: cursor() - (framesIn(chosen)[0] ?? 0), copy }, chosen);

let copied: Selection = new Map();
export const copySelected = () => (copied = selection.value);
export const pasteCopied = () => toPlayhead(true, copied);

/** Selects every key, including those out of view. */
export async function selectAll(): Promise<void> {
  const all = await fetchSheet();
  const own = all?.curves.flatMap(({ name, keys }) => keys.map(({ frame }): Cell => [name, frame]));
  const rows = Object.entries(all?.keys ?? {}).slice(
    Object.keys(all?.keys ?? {}).length > 1 ? 1 : 0,
  );
  const listed = rows.flatMap(([name, frames]) => frames.map((frame): Cell => [name, frame]));
  selection.value = selectionOf([...(own ?? []), ...listed]);
}

export function frameValues(values: number[]): void {
  const isWeight = sheet.value?.curves.every(({ unit }) => !unit);
  valueRange.value = paddedRange(values, isWeight ? 0.5 : 4);
}

function frameSeconds([start, end]: Span): void {
  const { width, extent } = scale.value;
  const closest = new Scale(width, extent, fps.value, { zoom: width / (1.16 * (end - start)) });
  zoom.value = {
    zoom: closest.zoom,
    first: (start + end) / 2 - (width / 2 - MARGIN) / closest.zoom,
  };
}

export async function frameAll(): Promise<void> {
  if (subject.value) frameSeconds([subject.value.start, endOf(subject.value)]);
  frameValues(
    (await fetchSheet(undefined, undefined, 400))?.curves.flatMap((one) => one.values) ?? [],
  );
}

/** Zooms to the selected keys, or else to the range. */
export async function frameSelected(): Promise<void> {
  const frames = framesIn(selection.value);
  const span = frames.length ? [frames[0], frames.at(-1) ?? 0] : range.value?.map(frameAt);
  if (!span || !sheet.value) return frameAll();
  const [start, end] = span.map((one) => one / (sheet.value?.fps ?? 1));
  frameSeconds(span.map(secondsOf) as Span);
  const curves = (await fetchSheet(start, end, 100))?.curves ?? [];
  const own = curves.filter(({ name }) => !frames.length || selection.value.has(name));
  if (own.length) frameValues(own.flatMap((one) => one.values));
}

/** A click selects a key and seeks to it. A drag moves the selection, or draws a box. */
export function pressKeys(down: PointerEvent, marks: Mark[]): void {
  const { left, top } = (down.currentTarget as Element).getBoundingClientRect();
  const [x, y] = [down.clientX - left, down.clientY - top];
  const gap = (one: Mark) => Math.hypot(one.x - x, one.y - y);
  const isChosen = ({ cell: [name, frame] }: Mark) => selection.value.get(name)?.has(frame);
  const near = marks.filter((one) => gap(one) < REACH).sort((a, b) => gap(a) - gap(b));
  // Where keys overlap, prefer one that is selected.
  const mark = near.find((one) => isChosen(one) && gap(one) < gap(near[0]) + 1) ?? near[0];
  const kept = down.shiftKey ? cellsOf(selection.value) : [];
  if (down.button) return;
  if (!mark) {
    const move = ({ clientX, clientY }: PointerEvent) => {
      const [a, b] = [clientX - left, clientY - top];
      const boxed = marks.filter(
        (one) => (one.x - x) * (one.x - a) <= 0 && (one.y - y) * (one.y - b) <= 0,
      );
      box.value = [x, y, a, b];
      selection.value = selectionOf([...kept, ...boxed.map(({ cell }) => cell)]);
    };
    const close = () => (box.value = undefined);
    selection.value = selectionOf(kept);
    const click = () => down.shiftKey || seekFrame(secondsAt(down) * fps.value);
    drag(down, { move, end: close, cancel: close, click });
    return;
  }
  const [had, [name, frame]] = [isChosen(mark), mark.cell];
  if (!had) selection.value = selectionOf([...kept, mark.cell]);
  const click = () => {
    const others = kept.filter((one) => one[0] !== name || one[1] !== frame);
    selection.value = selectionOf(down.shiftKey && had ? others : [...others, mark.cell]);
    return down.shiftKey || seek(secondsOf(frame));
  };
  drag(down, { ...transforming(down, "move"), click });
}

/**
 * Moves, scales or copies the selected keys, as Blender's G, S and Shift+D do. X or Y locks the
 * gesture to time or to value, and a number may be typed.
 */
function transforming(from: PointerEvent, how: "move" | "scale" | "copy"): Gesture {
  const [chosen, hasValues] = [selection.value, sheetView.value === "curves"];
  const [frames, values] = [framesIn(chosen), selectedKeys().map(({ value }) => value)];
  const moving = transaction("curves/move", keys(chosen));
  const about = hasValues ? (frames[0] + (frames.at(-1) ?? 0)) / 2 : cursor();
  const level = (Math.min(...values) + Math.max(...values)) / 2 || 0;
  const top = document.querySelector("#timeline .sheet .body")?.getBoundingClientRect().top ?? 0;
  let [axis, typed, last, move] = [hasValues ? "" : "X", "", from, {} as Move];

  const moved = (): Move => {
    const copy = how === "copy" || last.altKey;
    const [across, up] = [last.clientX - from.clientX, from.clientY - last.clientY];
    const held = axis || (last.shiftKey && (Math.abs(across) > Math.abs(up) ? "X" : "Y"));
    const first = frames.find((one) => one || copy) ?? 0;
    let [by, add] = [frameAt(secondsAt(last)) - frameAt(secondsAt(from)), up * perPixel()];
    if (snapping.value !== last.ctrlKey) {
      const [step, edge] = [roundStep(2 * perPixel()), secondsOf(first + by)];
      const marks = [...snapMarks(), ...(range.value ?? [])];
      const mark = marks.find((one) => Math.abs(one - edge) * scale.value.zoom < REACH / 2);
      by = mark === undefined ? by : frameAt(mark) - first;
      add = step * Math.round(((values[0] ?? 0) + add) / step) - (values[0] ?? 0);
    }
    if (typed) [by, add] = held === "Y" ? [0, Number(typed) || 0] : [Number(typed) || 0, 0];
    by = held === "Y" || !(first || copy) ? 0 : Math.max(Math.round(by), +!copy - first);
    return { by, add: held === "X" || (!up && !typed) ? 0 : add, copy };
  };
  const scaled = (): Move => {
    const centre = [lanesBox.value.left + scale.value.x(secondsOf(about)), top + yOf(level)];
    const far = ({ clientX, clientY }: PointerEvent) =>
      Math.hypot(axis === "Y" ? 0 : clientX - centre[0], axis === "X" ? 0 : clientY - centre[1]);
    const step = snapping.value !== last.ctrlKey ? 0.05 : 0.001;
    const pulled = step * Math.round(far(last) / Math.max(far(from), REACH) / step);
    const factor = typed && Number.isFinite(Number(typed)) ? Number(typed) : pulled;
    const stretch = axis === "Y" ? 1 : Math.max(factor, 0.01);
    return { stretch, about, scale: axis === "X" ? 1 : factor, level };
  };
  const follow = (event = last) => {
    last = event;
    move = how === "scale" ? scaled() : moved();
    const factor = rounded((axis === "Y" ? move.scale : move.stretch) ?? 1);
    const value = move.add ? `, ${rounded(move.add)}` : "";
    dragReadout.value = how === "scale" ? `${factor}×` : `${move.by} frames${value}`;
    const own = move;
    moving.preview(own, () => (carried.value = movedSelection(chosen, own)));
  };
  const settle = (after: Selection) =>
    batch(() => ([selection.value, carried.value, dragReadout.value] = [after, undefined, ""]));
  return {
    move: follow,
    key({ key }) {
      const named = key.toUpperCase();
      if (/^[XY]$/.test(named) && hasValues) axis = axis === named ? "" : named;
      else if (/^[\d.-]$/.test(key)) typed += key;
      else if (key === "Backspace") typed = typed.slice(0, -1);
      else return false;
      follow();
      return true;
    },
    end: async () => settle((await moving.commit(move)) ? movedSelection(chosen, move) : chosen),
    cancel: () => moving.discard().then(() => settle(chosen)),
  };
}

/** Starts such a gesture from a key press. It lasts until a click or Enter. */
export function transform(from: PointerEvent | undefined, how: "move" | "scale" | "copy"): void {
  if (!selection.value.size) toast("Select some keys first");
  else if (from) drag(from, transforming(from, how), "key");
}
