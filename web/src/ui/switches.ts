// Switches for the panels that are built directly on the DOM.
import { button, el, setPressed } from "./dom";

export type Segment<T> = [value: T, label: string, title?: string];

/** A button that flips the boolean `owner[name]`, for a setting that only this tab has. */
export function toggle<K extends string>(
  owner: Record<K, boolean>,
  name: K,
  label: string,
  title = "",
): HTMLElement {
  const flip = () => {
    owner[name] = !owner[name];
    setPressed(element, owner[name]);
  };
  const element = button(label, flip, title);
  setPressed(element, owner[name]);
  return element;
}

/** A row of buttons, of which one is chosen. `show` marks the chosen one. */
export function segments<T>(options: Segment<T>[], choose: (value: T) => void) {
  const buttons = options.map(([value, label, title]) => button(label, () => choose(value), title));
  const show = (chosen?: T) => {
    for (const [at, [value]] of options.entries()) setPressed(buttons[at], value === chosen);
  };
  return { element: el("div", "segments", ...buttons), buttons, show };
}
