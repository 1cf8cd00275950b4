import { button, el, iconButton } from "../ui/dom";
import type { Shortcut } from "../ui/shortcuts";
import { type Drag, Move } from "./drag";

const kbd = (key: string) => el("kbd", "", key);
const line = ([keys, does]: Shortcut) =>
  el("div", "row", el("span", "", does), el("span", "group", ...keys.map(kbd)));

const FIRST: Shortcut[] = [
  [["G", "R"], "Move, rotate a part"],
  [["Space"], "Play"],
  [["Ctrl+Z"], "Undo"],
];

/** The few shortcuts that come first, and a sheet of them all. */
export function helpPanel(groups: Record<string, Shortcut[]>) {
  const sections = Object.entries(groups).map(([name, table]) =>
    el("div", "", el("h2", "", name), ...table.map(line)),
  );
  const close = iconButton("close", "Close", () => sheet.close());
  const title = el("h3", "", "Shortcuts", el("small", "", "On a Mac, ⌘ does for Ctrl."), close);
  const sheet = el("dialog", "panel help", title, el("div", "columns", ...sections));
  sheet.onclick = ({ target }) => target === sheet && sheet.close();
  const open = () => sheet.showModal();
  const heading = el("h2", "", "Shortcuts", button("Show all", open, "?"));
  return { element: el("section", "panel shortcuts", heading, ...FIRST.map(line), sheet), open };
}

export interface Progress {
  connected: boolean;
  drag?: Drag;
  keys: number;
  frame: number;
  /** Whether a part has been dragged, and whether the keys have been played. */
  edited: boolean;
  played: boolean;
}

/** One line over the stage: the next step for a newcomer, or what the keys do in a drag. */
export class Coach {
  readonly element = el("p", "coach");
  private shown = "";

  show(progress: Progress): void {
    const text = advice(progress);
    if (text === this.shown) return;
    this.shown = text;
    this.element.replaceChildren(
      ...text.split(/\[|\]/).map((part, at) => (at % 2 ? kbd(part) : part)),
    );
    this.element.classList.toggle("quiet", progress.drag !== undefined);
  }
}

function advice({ connected, drag, keys, frame, edited, played }: Progress): string {
  if (!connected) return "The graph has stopped. This page reconnects when it is back.";
  if (drag instanceof Move)
    return "[Wheel] depth  [Shift+Wheel] twist  [X][Y][Z] axis  [Esc] cancel";
  if (drag) return "[X][Y][Z] axis  [Esc] cancel";
  if (keys > 1)
    return played || keys > 3 ? "" : "Press [Space] to play. Drag a key to change the timing.";
  if (edited && !frame) return "Now click a later frame on the ruler, and pose again.";
  return "Drag any part of the character. Letting go makes a key.";
}
