type Pressed = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

const NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** The name of a key press, such as `Shift+Ctrl+Z`. ⌘ counts as Ctrl. */
export function nameOf({ key, code, shiftKey, ctrlKey, metaKey, altKey }: Pressed): string {
  // Go by the key's position where Alt, Num Lock or another alphabet changes what it types.
  const [, digit] = code.match(/^Numpad(\d)$/) ?? [];
  const [, letter] = /^[ -~]$/.test(key) ? [] : (code.match(/^Key(.)$/) ?? []);
  const typed = code === "NumpadDecimal" ? "." : key.length === 1 ? key.toUpperCase() : key;
  const name = digit ?? letter ?? NAMES[key] ?? typed;
  // Some layouts need Shift to type these, so it is no part of their names.
  const shifted = shiftKey && !/^[\d.?=[\]]$/.test(name);
  return [shifted && "Shift", (ctrlKey || metaKey) && "Ctrl", altKey && "Alt", name]
    .filter(Boolean)
    .join("+");
}
