import { el } from "../ui/dom";
import type { ClipSettings } from "./protocol";
import type { ClipRemote } from "./remote";

export type Options = [value: string | number, text: string][];

/** A labelled list that sets one of the clip's settings, and follows it. */
export class Choice {
  private readonly select = el("select");
  readonly element: HTMLElement;

  constructor(
    private readonly remote: ClipRemote,
    private readonly name: keyof ClipSettings,
    label: string,
    private options: Options,
  ) {
    this.select.ariaLabel = label;
    this.element = el("label", "row", el("span", "", label), this.select);
    this.select.onchange = () => {
      const { value } = this.select;
      remote.adjust({ [name]: name === "fps" ? Number(value) : value });
    };
    remote.onSettings(() => this.show());
  }

  offer(options: Options): void {
    this.options = options;
    this.show();
  }

  /** A service may have set a value that is not on offer. */
  private show(): void {
    const value = this.remote.settings[this.name];
    const known = this.options.some(([one]) => one === value);
    const options: Options = known ? this.options : [...this.options, [value, String(value)]];
    const shown = JSON.stringify(options);
    if (this.select.dataset.shown !== shown) {
      this.select.replaceChildren(...options.map(([one, text]) => new Option(text, String(one))));
      this.select.dataset.shown = shown;
    }
    this.select.value = String(value);
  }
}
