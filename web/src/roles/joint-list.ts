import type { Review } from "../generated";
import { el } from "../ui/dom";
import { inWords } from "../ui/words";

/** The file's joints by name. Typing narrows them, the arrows move, and Enter picks. */
export class JointList {
  readonly search = Object.assign(el("input"), {
    type: "text",
    ariaLabel: "Find a joint",
    placeholder: "Find a joint",
  });
  readonly list = Object.assign(el("select"), { size: 2, ariaLabel: "Joints" });
  private review?: Review;
  private chosen = -1;

  constructor(pick: (joint: number) => void) {
    const { search, list } = this;
    const take = () => this.joint >= 0 && pick(this.joint);
    search.oninput = () => this.fill();
    search.onkeydown = (event) => {
      const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Enter") take();
      if (!by) return;
      event.preventDefault();
      list.selectedIndex = Math.min(Math.max(list.selectedIndex + by, 0), list.length - 1);
    };
    list.onkeydown = ({ key }) => {
      if (key === "Enter") take();
    };
    list.onclick = ({ target }) => {
      if (target instanceof HTMLOptionElement) take();
    };
  }

  /** The highlighted joint, or -1. */
  get joint(): number {
    return this.list.value ? Number(this.list.value) : -1;
  }

  show(review: Review | undefined, chosen: number): void {
    if (review === this.review && chosen === this.chosen) return;
    [this.review, this.chosen] = [review, chosen];
    this.fill();
  }

  /** Clears the search and gives it the focus. */
  begin(): void {
    this.search.value = "";
    this.fill();
    this.search.focus();
  }

  private fill(): void {
    const { joints = [], roles = {} } = this.review ?? {};
    const words = this.search.value.trim().toLowerCase();
    const roleOf = new Map(Object.entries(roles).map(([role, joint]) => [joint, inWords(role)]));
    const found = [...joints.keys()].filter((joint) =>
      words.split(/\s+/).every((word) => joints[joint].name.toLowerCase().includes(word)),
    );
    this.list.replaceChildren(
      ...found.map((joint) => {
        const text = joints[joint].name + (roleOf.has(joint) ? ` · ${roleOf.get(joint)}` : "");
        return Object.assign(new Option(text, String(joint)), { title: text });
      }),
    );
    const exact = found.find((joint) => joints[joint].name.toLowerCase() === words);
    this.list.value = String(words ? (exact ?? found[0]) : this.chosen);
  }
}
