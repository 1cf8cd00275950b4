import type { Connection } from "../connection";
import { setText } from "../ui/children";
import { button, el, panel } from "../ui/dom";
import type { Shortcut } from "../ui/shortcuts";
import type { TimelineRemote } from "./remote";

const DELAY = 3; // seconds

/** Keys the character's fingers from a tracked hand, after a countdown in which they show it. */
export class FingerKeys {
  readonly element: HTMLElement;
  readonly shortcuts: Shortcut[] = [
    [["H"], "Key fingers from your hand", () => this.press()],
    [["Escape"], "Cancel that", () => this.cancel()],
  ];
  private readonly text = el("p");
  private readonly progress = Object.assign(el("progress"), { max: DELAY });
  private readonly prompt: HTMLElement;

  constructor(
    private readonly connection: Connection,
    private readonly remote: TimelineRemote,
  ) {
    const key = button("Key from my hand", () => this.press(), "Copy a tracked hand's shape (H)");
    const answers = el(
      "div",
      "even",
      button("Key now", () => this.press(), "H"),
      button("Cancel", () => this.cancel(), "Esc"),
    );
    this.prompt = el("div", "", this.text, this.progress, answers);
    const offer = el("div", "even", key);
    this.element = panel("Fingers", offer, this.prompt);
    const show = () => {
      [offer.hidden, this.prompt.hidden] = [this.counting, !this.counting];
    };
    remote.onChange(show);
    show();
  }

  /** As in the graph, the countdown starts again whenever no hand is in view. */
  update(seconds: number): void {
    const running = this.counting && Boolean(this.connection.latest.hands?.length);
    setText(this.text, running ? "Hold the shape…" : "Show a hand to the sensor.");
    if (running || this.progress.value)
      this.progress.value = running ? this.progress.value + seconds : 0;
  }

  private get counting(): boolean {
    return this.remote.state.held.some(({ client }) => client === "fingers");
  }

  private press(): void {
    this.remote.use("fingers", { delay: this.counting ? 0 : DELAY });
  }

  private cancel(): void {
    if (this.counting) this.remote.use("fingers", { cancel: true });
  }
}
