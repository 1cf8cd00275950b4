/** Its keys, what they do, and an action for each key or one for all. With none it is only listed. */
export type Shortcut = [keys: string[], does: string, ...actions: (() => void)[]];

const NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};
const REPEATING = /^[←→↑↓46]$|Ctrl\+Z/;

/** Keys that go to a field are not shortcuts. */
export function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof HTMLInputElement && /^(text|number)$/.test(target.type);
}

/** For modes whose shortcuts include the keys that work any control. */
export function isOnControl({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.closest("input, select, dialog") !== null;
}

export function obey(event: KeyboardEvent, table: Shortcut[]): void {
  const name = nameOf(event);
  const found = table.find(([keys, , ...actions]) => actions.length && keys.includes(name));
  const onControl = event.target instanceof Element && event.target.matches(":focus-visible");
  if (!found || (name === "Space" && onControl)) return;
  if (name === "Ctrl+C" && getSelection()?.toString()) return;
  const [keys, , ...actions] = found;
  event.preventDefault();
  if (!event.repeat || REPEATING.test(name)) (actions[keys.indexOf(name)] ?? actions[0])();
}

function nameOf({ key, code, shiftKey, ctrlKey, metaKey, altKey }: KeyboardEvent): string {
  // By its place, for a key that Alt, Num Lock or another alphabet has given another meaning.
  const [, digit] = code.match(/^Numpad(\d)$/) ?? [];
  const [, letter] = /^[ -~]$/.test(key) ? [] : (code.match(/^Key(.)$/) ?? []);
  const typed = code === "NumpadDecimal" ? "." : key.length === 1 ? key.toUpperCase() : key;
  const name = digit ?? letter ?? NAMES[key] ?? typed;
  const shifted = shiftKey && !/^[\d.?]$/.test(name);
  return [shifted && "Shift", (ctrlKey || metaKey) && "Ctrl", altKey && "Alt", name]
    .filter(Boolean)
    .join("+");
}
