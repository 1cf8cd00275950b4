// Who gets a key: a dialog, a menu or a field; else a control that Tab reached; else the page.
import { nameOf } from "./key-names";

/** Its keys, what they do, and an action for each key or one for all. With none it is only listed. */
export type Shortcut = [keys: string[], does: string, ...actions: (() => unknown)[]];

export interface Keymap {
  title: string;
  shortcuts: Shortcut[];
  when(): boolean;
}

const REPEATING = /^[←→↑↓46]$/;
const OF_CONTROLS = /^(Space|Enter|[←→↑↓]|Home|End)$/;
const CONTROLS = "button, input, select, summary";

/** The last has first call on a key. */
export const keymaps: Keymap[] = [];
let clicked: Element | null = null;
let running: Promise<unknown> | undefined;

export function addShortcuts(title: string, when: () => boolean, shortcuts: Shortcut[]): void {
  keymaps.push({ title, when, shortcuts });
}

export const isTyping = ({ target }: Event): boolean =>
  target instanceof HTMLInputElement && /^(text|number|search)$/.test(target.type);

export function isForPage(event: KeyboardEvent): boolean {
  if (isTyping(event) || document.querySelector("dialog[open], .menu:popover-open")) return false;
  const { target } = event;
  if (!(target instanceof Element) || target === clicked || !target.matches(CONTROLS)) return true;
  const name = nameOf(event);
  return !(OF_CONTROLS.test(name) || (target.matches("select") && name.length === 1));
}

/** It waits for the reply to the one before, so that it starts from what that did. */
export function inTurn(action: () => unknown): void {
  const act = async () => action();
  const turn = (running ? running.then(act, act) : act()).finally(() => {
    if (running === turn) running = undefined;
  });
  running = turn;
}

export function obey(event: KeyboardEvent, table: Shortcut[]): void {
  const name = nameOf(event);
  const found = table.find(([keys, , ...actions]) => actions.length && keys.includes(name));
  if (!found || (name === "Ctrl+C" && getSelection()?.toString())) return;
  event.preventDefault();
  if (event.repeat && (running || !REPEATING.test(name))) return;
  const [keys, , ...actions] = found;
  inTurn(actions[keys.indexOf(name)] ?? actions[0]);
}

export function listenForShortcuts(): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !isForPage(event)) return;
    const active = keymaps.filter(({ when }) => when()).reverse();
    obey(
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
  // By the second click of a double one, what is there may be another control, or mean the opposite.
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
