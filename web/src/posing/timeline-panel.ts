import { audioUnderKeys } from "../shot/audio-lane";
import { historyButtons } from "../takes/history";
import { button, capitalised, el, iconButton, setIcon } from "../ui/dom";
import { numberField } from "../ui/fields";
import { segments } from "../ui/switches";
import { graphSwitch } from "./graph-switch";
import type { KeySheet } from "./key-sheet";
import type { Interpolation } from "./protocol";
import type { TimelineRemote } from "./remote";

export const INTERPOLATIONS: Interpolation[] = ["stepped", "linear", "eased"];

/** Playing, the edits to keys, and undo, over the sheet. */
export function timelinePanel(remote: TimelineRemote, sheet: KeySheet): HTMLElement {
  const { selection } = sheet;
  const play = iconButton("play", "Play", () => remote.togglePlaying());
  const frame = numberField("Frame", (to) => remote.seek(to));
  const [clock, place] = [el("time"), el("small")];
  const duplicate = button(
    "Duplicate",
    () => selection.duplicateAtCursor(),
    "The selected keys, to the cursor (Shift+D)",
  );
  const remove = button(
    "Delete",
    () => selection.delete(),
    "The selected keys, or the one at the cursor (X)",
  );
  const kinds = segments(
    INTERPOLATIONS.map((kind) => [kind, capitalised(kind), "From this key to the next (T)"]),
    (kind) => selection.interpolate(kind),
  );
  for (const [at, one] of kinds.buttons.entries())
    one.prepend(el("i", `shape ${INTERPOLATIONS[at]}`));

  const show = () => {
    const { playing, frame: cursor, fps } = remote.state;
    const { targets } = selection;
    setIcon(play, playing ? "pause" : "play", playing ? "Pause" : "Play");
    frame.show(cursor);
    clock.textContent = `${(cursor / fps).toFixed(2)} s`;
    place.textContent = whereabouts(sheet, playing ? -1 : cursor);
    const none = !targets.length || (playing && !selection.frames.size);
    duplicate.disabled = none || targets[0].frame === cursor;
    remove.disabled = none || !selection.movable(false).length;
    for (const one of kinds.buttons) one.disabled = none;
    kinds.show(
      INTERPOLATIONS.find((kind) => !none && targets.every((key) => key.interpolation === kind)),
    );
  };
  remote.onChange(show);
  sheet.onChange = show;

  const bar = el(
    "div",
    "group bar",
    iconButton("previous", "Previous key", () => remote.press("previous_key")),
    play,
    iconButton("next", "Next key", () => remote.press("next_key")),
    graphSwitch(remote, "loop", iconButton("loop", "Loop")),
    el("label", "group frame", el("small", "", "Frame"), frame.element),
    clock,
    place,
    el(
      "div",
      "group tools",
      button("Add key", () => remote.use("key", {}), "Key the pose as it is at the cursor (I)"),
      duplicate,
      remove,
      kinds.element,
      ...historyButtons(remote.connection, (verb) => remote.press(verb)),
    ),
  );
  return el("section", "panel timeline", bar, sheet.element, audioUnderKeys(remote, sheet.view));
}

function whereabouts({ selection: { keys, frames }, shift }: KeySheet, cursor: number): string {
  const count = (number: number) => `${number.toLocaleString("en")} key${number > 1 ? "s" : ""}`;
  const at = keys.findIndex(({ frame }) => frame === cursor);
  if (shift) return `${shift.copy ? "Copying" : "Moving"} by ${shift.by} frames`;
  if (frames.size > 1) return `${count(frames.size)} selected`;
  if (at < 0) return count(keys.length);
  return `Key ${at + 1} of ${keys.length}${keys[at].whole ? "" : ", of some parts"}`;
}
