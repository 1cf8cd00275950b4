import { Menu, type Option } from "../ui/menu";
import type { ClipSettings } from "./protocol";
import type { ClipRemote } from "./remote";

export type Options = Option<string | number>[];

/** A labelled list that sets one of the clip's settings, and follows it. */
export class Choice {
  private readonly menu: Menu<string | number>;
  readonly element: HTMLElement;

  constructor(
    private readonly remote: ClipRemote,
    private readonly name: keyof ClipSettings,
    label: string,
    private options: Options,
  ) {
    this.menu = new Menu(label, (value) => remote.adjust({ [name]: value }));
    this.element = this.menu.row();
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
    this.menu.show(known ? this.options : [...this.options, [value, String(value)]], value);
  }
}
