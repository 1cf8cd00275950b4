type Pressed = Pick<KeyboardEvent, "key" | "code" | "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

const NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

/** Such as `Shift+Ctrl+Z`. ⌘ counts as Ctrl. */
export function nameOf({ key, code, shiftKey, ctrlKey, metaKey, altKey }: Pressed): string {
  // By its place, for a key that Alt, Num Lock or another alphabet has given another meaning.
  const [, digit] = code.match(/^Numpad(\d)$/) ?? [];
  const [, letter] = /^[ -~]$/.test(key) ? [] : (code.match(/^Key(.)$/) ?? []);
  const typed = code === "NumpadDecimal" ? "." : key.length === 1 ? key.toUpperCase() : key;
  const name = digit ?? letter ?? NAMES[key] ?? typed;
  const shifted = shiftKey && !/^[\d.?[\]]$/.test(name);
  return [shifted && "Shift", (ctrlKey || metaKey) && "Ctrl", altKey && "Alt", name]
    .filter(Boolean)
    .join("+");
}
