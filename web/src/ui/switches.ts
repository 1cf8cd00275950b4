import { button, el, setPressed } from "./dom";

export type Segment<T> = [value: T, label: string, title?: string];

/** A button for a switch that only this tab has. */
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

/** One of a few, side by side. `show` marks the one that holds. */
export function segments<T>(options: Segment<T>[], choose: (value: T) => void) {
  const buttons = options.map(([value, label, title]) => button(label, () => choose(value), title));
  const show = (chosen?: T) => {
    for (const [at, [value]] of options.entries()) setPressed(buttons[at], value === chosen);
  };
  return { element: el("div", "segments", ...buttons), buttons, show };
}
