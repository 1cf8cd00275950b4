import type { Connection } from "../connection";
import type { Tie } from "../generated";
import { showEach } from "../ui/children";
import { button, el, hint, iconButton, panel, row, setPressed } from "../ui/dom";
import { fileField, textField } from "../ui/fields";
import { Menu, type Option } from "../ui/menu";
import { capitalised } from "../ui/words";
import type { SchemeDraft } from "./draft";
import { tieForm } from "./tie-form";
import { USUAL_TIE } from "./ties";
import { jointWords, sideOf } from "./words";

const MOST_TIES = 64;

/** A tie as the list shows it. */
interface Line {
  index: number;
  source: string;
  input: string;
  joint: string;
  loose: boolean;
}

/** The editor of a scheme's ties. Each change takes effect at once. */
export class SchemeEditor {
  readonly element: HTMLElement;
  private chosen = 0;
  private readonly name = textField("Name", (name) =>
    this.draft.edit({ name: name.trim() || this.draft.scheme.name }),
  );
  private readonly base = new Menu("Base", (base) => this.draft.edit({ base }));
  private readonly list = el("div", "ties");
  private readonly form = tieForm((change) => this.draft.editTie(this.chosen, change));
  private readonly add = button("Add a tie", () => this.addTie({}));
  private readonly hint = hint();

  constructor(
    private readonly connection: Connection,
    private readonly draft: SchemeDraft,
    close: () => void,
  ) {
    const file = fileField(".yaml,.yml", (chosen) => draft.open(chosen));
    this.name.element.maxLength = 60;
    this.element = panel(
      ["Ties", iconButton("close", "Close the editor", close)],
      row("Name", this.name.element),
      this.base.row(),
      this.list,
      this.form.element,
      this.hint,
      el(
        "div",
        "even",
        this.add,
        button("Open…", () => file.click(), "Open a scheme file"),
        button("Save", () => draft.save(), "Download it as a scheme file"),
        file,
      ),
    );
    this.element.id = "scheme-editor";
    draft.onChange(() => this.show());
    connection.on("rig", () => this.show());
  }

  get tie(): Tie | undefined {
    return this.draft.scheme.ties[this.chosen];
  }

  /** Moves the chosen tie to a joint, or adds a tie there if the scheme has none. */
  pick(joint: string): void {
    if (this.tie) this.draft.editTie(this.chosen, { joint, optional: false });
    else this.addTie({ joint });
  }

  private addTie(fields: Partial<Tie>): void {
    const { ties, base } = this.draft.scheme;
    const isFree = !base && !ties.some(({ source }) => source === USUAL_TIE.source);
    const tie = { ...USUAL_TIE, source: isFree ? USUAL_TIE.source : "left palm", ...fields };
    this.chosen = ties.length;
    this.draft.edit({ ties: [...ties, tie] });
    this.list.lastElementChild?.scrollIntoView({ block: "nearest" });
  }

  private show(): void {
    const [{ scheme, state }, { rig }] = [this.draft, this.connection.latest];
    this.chosen = Math.max(Math.min(this.chosen, scheme.ties.length - 1), 0);
    this.name.show(scheme.name);
    const bases = state?.bases.map((one): Option => [one, capitalised(one), !state.choices[one]]);
    this.base.show([["", "None: ties alone"], ...(bases ?? [])], scheme.base);
    const lines = scheme.ties.map(
      (tie, index): Line => ({
        index,
        source: tie.source,
        input: tie.input,
        joint: jointWords(tie.joint, rig),
        loose: this.draft.jointOf(tie) < 0,
      }),
    );
    showEach(this.list, lines, (line) => this.line(line)).forEach((line, index) => {
      setPressed(line.children[0], index === this.chosen);
    });
    this.add.disabled = scheme.ties.length >= MOST_TIES;
    this.form.element.hidden = !this.tie;
    if (this.tie) this.form.show(this.tie, this.draft.jointOf(this.tie), rig);
    this.hint.textContent = `Click the character to ${this.tie ? "move this tie" : "tie a string"} there.`;
  }

  private line({ index, source, input, joint, loose }: Line): HTMLElement {
    const choose = button("", () => {
      this.chosen = index;
      this.show();
    });
    choose.append(
      el("i", "dot"),
      el("span", "", capitalised(source), el("small", "", ` ${input}`)),
      el("span", "", joint),
    );
    const cut = iconButton("close", "Cut this tie", () =>
      this.draft.edit({ ties: this.draft.scheme.ties.toSpliced(index, 1) }),
    );
    return el("div", `tie ${sideOf(source)}${loose ? " loose" : ""}`, choose, cut);
  }
}
