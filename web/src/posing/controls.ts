import { button, el, setPressed } from "../ui/dom";
import type { TimelineRemote } from "./remote";

/** A button for one of the recorder's switches. */
export function graphSwitch(
  remote: TimelineRemote,
  name: "floor_lock" | "key_selected" | "loop",
  element: HTMLElement,
): HTMLElement {
  element.onclick = () => remote.set({ [name]: !remote.state[name] });
  remote.onChange(() => setPressed(element, remote.state[name]));
  return element;
}

/** A button for a switch that only this tab has. */
export function tabSwitch<K extends string>(
  owner: Record<K, boolean>,
  name: K,
  label: string,
  title: string,
): HTMLElement {
  const flip = () => {
    owner[name] = !owner[name];
    setPressed(element, owner[name]);
  };
  const element = button(label, flip, title);
  setPressed(element, owner[name]);
  return element;
}

/** One of a few, side by side. */
export function segments<T>(options: [T, string][], first: T, choose: (value: T) => void) {
  const mark = (chosen: T) => {
    for (const [at, [value]] of options.entries()) setPressed(buttons[at], value === chosen);
  };
  const buttons = options.map(([value, label]) =>
    button(label, () => {
      mark(value);
      choose(value);
    }),
  );
  mark(first);
  return el("div", "segments", ...buttons);
}

/** A field that follows the graph's number, except while it is typed in. */
export function numberField(
  remote: TimelineRemote,
  label: string,
  read: () => number,
  write: (value: number) => void,
): HTMLInputElement {
  const field = Object.assign(el("input", "number"), { ariaLabel: label, inputMode: "decimal" });
  const show = () => {
    if (document.activeElement !== field) field.value = String(read());
  };
  field.onfocus = () => field.select();
  field.onblur = show;
  field.onchange = () => {
    const value = Number(field.value.replace(",", "."));
    if (field.value.trim() && Number.isFinite(value)) write(value);
  };
  field.onkeydown = ({ key }) => {
    if (key === "Escape") field.value = "";
    if (key === "Escape" || key === "Enter") field.blur();
  };
  remote.onChange(show);
  return field;
}
