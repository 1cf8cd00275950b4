// Keyboard shortcuts. A key goes to a dialog, a menu or a text field first, then to a control that
// Tab reached, and only then to the page.
import { nameOf } from "./key-names";

/**
 * Keys, a description, and an action for each key or one for all. With no action, the shortcut is
 * only listed in the help.
 */
export type Shortcut = [keys: string[], does: string, ...actions: (() => unknown)[]];

interface Keymap {
  title: string;
  shortcuts: Shortcut[];
  when(): boolean;
}

const REPEATING = /^[←→↑↓46]$/;
const OF_CONTROLS = /^(Space|Enter|[←→↑↓]|Home|End)$/;
const CONTROLS = "button, input, select, summary";

/** Every group of shortcuts. Where two bind the same key, the later one wins. */
export const keymaps: Keymap[] = [];
let clicked: Element | null = null;
let running: Promise<unknown> | undefined;

/** Adds a group of shortcuts that work while `when` holds. */
export function addShortcuts(title: string, when: () => boolean, shortcuts: Shortcut[]): void {
  keymaps.push({ title, when, shortcuts });
}

export const isTyping = ({ target }: Event): boolean =>
  target instanceof HTMLInputElement && /^(text|number|search)$/.test(target.type);

/** Whether a key is for the page's shortcuts, and not for a dialog or the focused control. */
export function isForPage(event: KeyboardEvent): boolean {
  if (isTyping(event) || document.querySelector("dialog[open], .menu:popover-open")) return false;
  const { target } = event;
  if (!(target instanceof Element) || target === clicked || !target.matches(CONTROLS)) return true;
  const name = nameOf(event);
  return !(OF_CONTROLS.test(name) || (target.matches("select") && name.length === 1));
}

/** Runs an action after the one before has been answered, so that it starts from that result. */
export function enqueue(action: () => unknown): void {
  const act = async () => action();
  const turn = (running ? running.then(act, act) : act()).finally(() => {
    if (running === turn) running = undefined;
  });
  running = turn;
}

/** Runs the action that the table has for this key, if any. */
export function runShortcut(event: KeyboardEvent, table: Shortcut[]): void {
  const name = nameOf(event);
  const found = table.find(([keys, , ...actions]) => actions.length && keys.includes(name));
  if (!found || (name === "Ctrl+C" && getSelection()?.toString())) return;
  event.preventDefault();
  if (event.repeat && (running || !REPEATING.test(name))) return;
  const [keys, , ...actions] = found;
  enqueue(actions[keys.indexOf(name)] ?? actions[0]);
}

export function listenForShortcuts(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !isForPage(event)) return;
    const active = keymaps.filter(({ when }) => when()).reverse();
    runShortcut(
      event,
      active.flatMap(({ shortcuts }) => shortcuts),
    );
    // A control that was clicked keeps the focus, for Tab to go on from, but gets no other key.
    if (event.target === clicked && OF_CONTROLS.test(nameOf(event))) event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    if (event.target === clicked && event.key === " " && isForPage(event)) event.preventDefault();
  });
  const press = ({ target }: Event) => {
    clicked = target instanceof Element ? target.closest(`:is(${CONTROLS}):not([size])`) : null;
  };
  addEventListener("pointerdown", press, true);
  addEventListener("focusin", ({ target }) => {
    if (target !== clicked) clicked = null;
  });
  // Ignore the second click of a double click on a button, which may have changed its meaning.
  let began: Element | null = null;
  const once = (event: MouseEvent) => {
    if (event.detail < 2) began = (event.target as Element).closest("button:not(.repeats)");
    else if (began) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"] as const) addEventListener(type, once, true);
}
