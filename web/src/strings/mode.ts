import { onUndoOrRedo } from "../editor";
import type { Mode, Studio } from "../mode";
import { button, el, row } from "../ui/dom";
import { Menu, type Option } from "../ui/menu";
import { addShortcuts } from "../ui/shortcuts";
import { toast, withdraw } from "../ui/toast";
import { capitalised, refusal } from "../ui/words";
import { tieCard } from "./card";
import { SchemeDraft } from "./draft";
import { SchemeEditor } from "./editor";
import { JointPicker } from "./joint-picker";

const OWN = "*"; // a prefix that marks the user's own schemes in the list
const STEP_MS = 2000; // after an undo, how long a scheme's note may not replace its message

/** Adds the list of schemes and the editor of ties to the Perform mode. */
export function withSchemes(mode: Mode, studio: Studio): Mode {
  const { connection } = studio;
  const draft = new SchemeDraft(connection);
  const editor = new SchemeEditor(connection, draft, () => setEditing(false));
  const picker = new JointPicker(studio, (joint) => editor.pick(joint));
  const setEditing = (editing: boolean) => {
    editor.element.hidden = !editing;
    picker[editing ? "start" : "stop"]();
  };
  setEditing(false);
  addShortcuts("Ties", () => !editor.element.hidden, [
    [["Escape"], "Close the editor", () => setEditing(false)],
  ]);

  const choice = new Menu("Scheme", (name) =>
    draft.choose(name, name.startsWith(OWN) ? draft.own.get(name.slice(1)) : undefined),
  );
  draft.onChange(() => {
    const { state, scheme, own } = draft;
    const options = Object.entries(state?.choices ?? {}).map(
      ([name, suits]): Option => [name, capitalised(name) + (suits ? "" : " (humanoids)"), !suits],
    );
    const mine = [...own.keys()].map((name): Option => [OWN + name, name]);
    choice.show([...options, ...mine], (draft.isOwn ? OWN : "") + scheme.name);
  });
  let [noted, steppedAt] = ["", -Infinity];
  onUndoOrRedo(() => {
    steppedAt = performance.now();
  });
  connection.on("scheme", ({ note }) => {
    if (note === noted) return;
    if (!note) withdraw(refusal(noted));
    else if (performance.now() - steppedAt > STEP_MS) toast(refusal(note));
    noted = note;
  });
  const edit = button("Edit", () => setEditing(true), "Tie fingers and devices to joints");
  const chooser = el("section", "panel", row("Scheme", choice.element, edit));
  chooser.id = "scheme-picker";

  return {
    ...mode,
    tools: [editor.element, chooser, tieCard(connection, draft), ...mode.tools],
    update(seconds) {
      mode.update(seconds);
      if (!editor.element.hidden) picker.update(editor.tie ? draft.jointOf(editor.tie) : -1);
    },
    leave() {
      setEditing(false);
      mode.leave?.();
    },
  };
}
