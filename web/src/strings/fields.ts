import { el, row } from "../ui/dom";

export type Option = [value: string, label: string, disabled?: boolean];

/** It gives the keys back when it has been used, since they may be working the virtual hands. */
export function menu(label: string, choose: (value: string) => void) {
  const element = Object.assign(el("select"), { ariaLabel: label });
  element.onchange = () => {
    choose(element.value);
    element.blur();
  };
  let listed = "";
  const show = (options: Option[], value: string) => {
    if (listed !== JSON.stringify(options)) {
      listed = JSON.stringify(options);
      element.replaceChildren(
        ...options.map(([value, text, disabled = false]) =>
          Object.assign(el("option", "", text), { value, disabled }),
        ),
      );
    }
    element.value = value;
  };
  return { element, show };
}

export function slider(
  label: string,
  [min, max, step]: number[],
  title: string,
  set: (value: number) => void,
) {
  const input = Object.assign(el("input"), { type: "range", ariaLabel: label });
  Object.assign(input, { min, max, step });
  input.oninput = () => set(input.valueAsNumber);
  input.onpointerup = () => input.blur();
  const readout = el("output");
  const show = (value: number, text: string) => {
    [input.valueAsNumber, readout.textContent] = [value, text];
  };
  return { element: Object.assign(row(label, input, readout), { title }), show };
}
