// Input fields for the panels that are built directly on the DOM.
import { el } from "./dom";

export type Range = [least: number, most: number, step: number];

export function slider(ariaLabel: string, [min, max, step]: Range, set: (value: number) => void) {
  const element = Object.assign(el("input"), { type: "range", min, max, step, ariaLabel });
  element.oninput = () => set(element.valueAsNumber);
  const show = (value: number) => {
    if (!element.matches(":active")) element.valueAsNumber = value;
  };
  return { element, show };
}

/** A text field. `show` updates it, except during typing. Escape discards the typing. */
export function textField(ariaLabel: string, write: (text: string) => void) {
  const element = Object.assign(el("input"), { type: "text", ariaLabel, maxLength: 200 });
  let known = "";
  const show = (text: string) => {
    known = text;
    if (document.activeElement !== element) element.value = text;
  };
  element.onchange = () => element.value !== known && write(element.value);
  element.onblur = () => show(known);
  element.onkeydown = ({ key }) => {
    if (key === "Escape") element.value = known;
    if (key === "Escape" || key === "Enter") element.blur();
  };
  return { element, show };
}

/** A hidden file input. Call its `click` from a button to open the file chooser. */
export function fileField(accept: string, open: (file: File) => void): HTMLInputElement {
  const element = Object.assign(el("input"), { type: "file", accept, hidden: true });
  element.onchange = () => {
    if (element.files?.[0]) open(element.files[0]);
    element.value = "";
  };
  return element;
}
