import { showEach } from "./children";
import { el, row } from "./dom";

export type Option<T = string> = [value: T, text: string, disabled?: boolean];

/** A drop-down list, for the panels that are built directly on the DOM. */
export class Menu<T = string> {
  readonly element = el("select");
  private options: Option<T>[] = [];
  private shown = "";

  constructor(
    private readonly label: string,
    choose: (value: T) => void = () => {},
  ) {
    this.element.ariaLabel = label;
    this.element.onchange = () => choose(this.value);
  }

  get value(): T {
    return this.options[this.element.selectedIndex][0];
  }

  /** Lists the options and selects `value`, or else the first. */
  show(options: Option<T>[], value?: T): this {
    const { element } = this;
    const showing = JSON.stringify([options, value]);
    // An open list's highlight must not jump back at each update from the graph.
    if (showing === this.shown && document.activeElement === element) return this;
    [this.options, this.shown] = [options, showing];
    showEach(element, options, ([value, text, disabled = false]) =>
      Object.assign(new Option(text, String(value)), { disabled }),
    );
    const chosen = Math.max(
      options.findIndex(([one]) => one === value),
      0,
    );
    if (element.selectedIndex !== chosen) element.selectedIndex = chosen;
    return this;
  }

  /** The list in a row with its label. */
  row(): HTMLElement {
    return row(this.label, this.element);
  }
}

/** Options for these numbers with their unit, sorted and without repeats. */
export const numbers = (values: number[], unit: string): Option<number>[] =>
  [...new Set(values)].sort((a, b) => a - b).map((one) => [one, one + unit]);
