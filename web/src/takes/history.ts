import type { Connection } from "../connection";
import { setText } from "../ui/children";
import { capitalised, iconButton } from "../ui/dom";
import { fileName } from "../ui/downloads";
import type { Shortcut } from "../ui/shortcuts";
import { isRecording } from "./remote";

/** Undo and redo, each of which tells what it would do. */
export function historyButtons(
  connection: Connection,
  press: (verb: "undo" | "redo") => void,
): HTMLElement[] {
  return (["undo", "redo"] as const).map((verb) => {
    const element = iconButton(verb, capitalised(verb), () => press(verb));
    const show = () => {
      const step = connection.latest.project?.[verb];
      element.disabled = !step || isRecording(connection);
      element.title = `${capitalised(verb)}: ${step}`;
    };
    for (const channel of ["project", "transport"] as const) connection.on(channel, show);
    return element;
  });
}

export const historyShortcuts = (press: (verb: "undo" | "redo") => void): Shortcut[] => [
  [["Ctrl+Z"], "Undo", () => press("undo")],
  [["Shift+Ctrl+Z", "Ctrl+Y"], "Redo", () => press("redo")],
];

/** Tells what each undo or redo did, whichever tab, device or script asked for it. */
export function onStep(connection: Connection, tell: (text: string) => void): void {
  let known = connection.latest.project?.stepped[0];
  connection.on("project", ({ stepped: [count, text] }) => {
    if (known !== undefined && count > known) tell(text);
    known = count;
  });
}

/** Where the edits are kept, unless something is `busy` or they cannot be. */
export function showSaving(note: HTMLElement, { latest }: Connection, busy = ""): void {
  const { project, transport } = latest;
  setText(note, transport?.problem || busy || `Saved in ${fileName(project?.path ?? "")}`);
  note.title = project?.path ?? "";
  note.classList.toggle("problem", Boolean(transport?.problem));
}
