// The keyboard shortcuts of the studio as a whole, and of the timeline's views.
import {
  actor,
  bending,
  clipOpen,
  edit,
  inspected,
  isObject,
  recording,
  showing,
  strip,
  toggleRecording,
  tool,
  transportState,
  undoOrRedo,
} from "../editor";
import { deleteInspected } from "../inspector/inspector";
import { editingRoles } from "../roles/switch";
import { drag } from "../ui/gesture";
import { showShortcuts } from "../ui/help";
import { addShortcuts } from "../ui/shortcuts";
import { isToastLong, toast } from "../ui/toast";
import {
  choose,
  chosen,
  deleteKeys,
  duplicateKeys,
  framesOf,
  keyed,
  keys,
  nextInterpolation,
} from "./keys";
import { shifting } from "./keys-view";
import { scale, zoom } from "./lanes";
import { hovering, inSheet, jumpToMark, viewName } from "./panel";
import { fps, frame, playhead, seek, seekFrame, span, togglePlaying } from "./playhead";
import { selectNone } from "./sheet";
import * as sheet from "./sheet-edits";

/** Whether the pointer is over the dope sheet or the curves, which then get keys, as in Blender. */
export const isOverSheet = (): boolean => inSheet.value && hovering.at !== undefined;

/** Makes the selected keys follow the pointer until a click. False if it is not over their lane. */
export function carryKeys(copy: boolean): boolean {
  const from = viewName.value === "keys" && hovering.at;
  if (from) drag(from, shifting(from, copy), "key");
  return Boolean(from);
}

const transform = (how: "move" | "scale" | "copy") => () => sheet.transform(hovering.at, how);

export function addTimelineShortcuts(): void {
  const working = () => !editingRoles.value;
  const canLeave = () =>
    clipOpen.value || (tool.value === "pose" ? showing.value === "take" : showing.value !== "live");
  // Escape cancels a count-in, but never ends a take: only R and the button do.
  const leave = () => {
    if (isToastLong()) return toast("");
    return (recording.value ? transportState.value === "counting" : canLeave()) && edit("stop");
  };
  addShortcuts("Studio", working, [
    [["R"], "Record, stop", () => tool.value === "perform" && !clipOpen.value && toggleRecording()],
    [["Space"], "Play, pause", togglePlaying],
    [["Ctrl+Z"], "Undo", () => undoOrRedo("undo")],
    [["Shift+Ctrl+Z", "Ctrl+Y"], "Redo", () => undoOrRedo("redo")],
    [["Escape"], "Back to live", leave],
    [["?"], "Show these shortcuts", showShortcuts],
  ]);

  const magnify = (factor: number) => () =>
    (zoom.value = scale.value.zoomed(factor, scale.value.x(playhead.value)));
  addShortcuts("Time", () => working() && viewName.value !== undefined, [
    [
      ["←", "→"],
      "Previous, next frame",
      () => seekFrame(frame.value - 1),
      () => seekFrame(frame.value + 1),
    ],
    [["↓", "↑"], "Previous, next key or edge", () => jumpToMark(-1), () => jumpToMark(1)],
    [
      ["Shift+←", "Shift+→"],
      "Go to the start, end",
      () => seek(span.value[0]),
      () => seek(span.value[1]),
    ],
    [["-", "=", "F"], "Zoom out, in, to fit", magnify(0.5), magnify(2), magnify(0)],
    [["Wheel"], "Zoom"],
    [["Shift+Wheel", "Middle drag"], "Pan"],
  ]);

  const nudge = (frames: number) => () =>
    strip.value &&
    edit("shot/adjust_strip", { start: Math.max(strip.value.start + frames / fps.value, 0) });
  addShortcuts("Strips", () => viewName.value === "strips" && !recording.value, [
    [["S"], "Split at the playhead", () => edit("shot/split_strip")],
    [["Shift+D"], "Duplicate", () => edit("shot/duplicate_strip")],
    [
      ["X", "Delete", "Backspace"],
      "Delete",
      () => (chosen.value.length ? deleteKeys() : deleteInspected(inspected.value)),
    ],
    [["Alt+←", "Alt+→"], "Move by a frame", nudge(-1), nudge(1)],
    [["Alt+Drag"], "Drag an end to change the speed"],
    [["Ctrl+Drag"], "Drag without snapping"],
  ]);

  addShortcuts("Keys", () => working() && viewName.value === "keys", [
    [["I"], "Add a key", () => keyed.value?.add()],
    [["X", "Delete", "Backspace"], "Delete keys", deleteKeys],
    [
      ["A", "Alt+A"],
      "Select all, none",
      () => bending.value || choose(framesOf(keys.value)),
      () => choose([]),
    ],
    [["G"], "Move keys, with the pointer over them", () => carryKeys(false)],
    [["Shift+D"], "Duplicate keys", () => bending.value || carryKeys(true) || duplicateKeys()],
    [["T"], "Next interpolation", nextInterpolation],
    [["Drag", "Alt+Drag"], "Move or box-select keys; drag a copy"],
  ]);

  addShortcuts("Dope sheet and curves", () => working() && inSheet.value, [
    [["G", "S"], "Move, scale keys; then X, Y or a number", transform("move"), transform("scale")],
    [
      ["Shift+D"],
      "Duplicate keys",
      () => (hovering.at ? transform("copy")() : sheet.toPlayhead(true)),
    ],
    [
      ["Ctrl+C", "Ctrl+V"],
      "Copy keys; paste at the playhead",
      sheet.copySelected,
      sheet.pasteCopied,
    ],
    [["Shift+S"], "Snap keys to the playhead", () => sheet.toPlayhead(false)],
    [["I"], "Key the selected channels", sheet.addKeys],
    [["X", "Delete", "Backspace"], "Delete keys", sheet.deleteSelected],
    [["A", "Alt+A"], "Select all, none", sheet.selectAll, selectNone],
    [
      ["T", "V"],
      "Next tangent; next handle type",
      () => sheet.nextTangents(),
      () => sheet.nextTangents(sheet.TANGENTS.slice(0, 3)),
    ],
    [["Home", "."], "Frame all, selected", sheet.frameAll, sheet.frameSelected],
    [["Shift+Drag", "Alt+Drag"], "Move along one axis; drag a copy"],
    [["Ctrl+Wheel"], "Zoom the values"],
  ]);

  addShortcuts(
    "Props and cameras",
    () => showing.value === "shot" && isObject(actor.value) && !isOverSheet(),
    [[["I"], "Key its position and rotation", () => edit("shot/place", { key: true })]],
  );
}
