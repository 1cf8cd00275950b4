import { el, row } from "../ui/dom";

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
