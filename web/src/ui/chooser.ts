import { el } from "./dom";

/** A few usual numbers to choose from, and any other that the graph turns out to have. */
export class Chooser {
  private readonly select = el("select");
  readonly element: HTMLElement;
  private shown?: number;

  constructor(
    label: string,
    private readonly usual: number[],
    private readonly unit: string,
    choose: (value: number) => void,
  ) {
    this.element = el("label", "group", label, this.select);
    this.select.onchange = () => {
      choose(Number(this.select.value));
      this.select.blur(); // the next keys are for performing
    };
  }

  show(value: number): void {
    if (value === this.shown) return;
    const values = [...new Set([...this.usual, value])].sort((a, b) => a - b);
    this.select.replaceChildren(...values.map((one) => new Option(one + this.unit, String(one))));
    [this.select.value, this.shown] = [String(value), value];
  }
}
