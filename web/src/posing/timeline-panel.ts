import { audioUnderKeys } from "../shot/key-lane";
import { button, capitalised, el, iconButton, setIcon, setPressed } from "../ui/dom";
import { graphSwitch, numberField } from "./controls";
import type { KeySheet } from "./key-sheet";
import type { Interpolation } from "./protocol";
import type { TimelineRemote } from "./remote";

export const INTERPOLATIONS: Interpolation[] = ["stepped", "linear", "eased"];

/** Playing, the edits to keys, and undo, over the sheet. */
export function timelinePanel(remote: TimelineRemote, sheet: KeySheet): HTMLElement {
  const { selection } = sheet;
  const play = iconButton("play", "Play", () => remote.togglePlaying());
  const frame = numberField(
    remote,
    "Frame",
    () => remote.state.frame,
    (to) => remote.seek(to),
  );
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
  const kinds = INTERPOLATIONS.map((kind) => {
    const choice = button(
      capitalised(kind),
      () => selection.interpolate(kind),
      "From this key to the next (T)",
    );
    choice.prepend(el("i", `shape ${kind}`));
    return choice;
  });
  const history = (["undo", "redo"] as const).map((verb) => ({
    verb,
    element: iconButton(verb, capitalised(verb), () => remote.press(verb)),
  }));

  const show = () => {
    const { playing, frame: cursor, fps } = remote.state;
    const { targets } = selection;
    setIcon(play, playing ? "pause" : "play", playing ? "Pause" : "Play");
    clock.textContent = `${(cursor / fps).toFixed(2)} s`;
    place.textContent = whereabouts(sheet, playing ? -1 : cursor);
    const none = !targets.length || (playing && !selection.frames.size);
    duplicate.disabled = none || targets[0].frame === cursor;
    remove.disabled = none || !selection.movable(false).length;
    kinds.forEach((choice, at) => {
      choice.disabled = none;
      setPressed(choice, !none && targets.every((key) => key.interpolation === INTERPOLATIONS[at]));
    });
    for (const { verb, element } of history) {
      element.disabled = !remote.history[verb];
      element.title = `${capitalised(verb)}: ${remote.history[verb]}`;
    }
  };
  remote.onChange(show);
  sheet.onChange = show;

  const bar = el(
    "div",
    "group bar",
    iconButton("previous", "Previous key", () => remote.press("previous_key")),
    play,
    iconButton("next", "Next key", () => remote.press("next_key")),
    graphSwitch(
      remote,
      "loop",
      iconButton("loop", "Loop", () => {}),
    ),
    el("label", "group frame", el("small", "", "Frame"), frame),
    clock,
    place,
    el(
      "div",
      "group tools",
      button("Add key", () => remote.use("key", {}), "Key the pose as it is at the cursor (I)"),
      duplicate,
      remove,
      el("div", "segments", ...kinds),
      ...history.map(({ element }) => element),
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
