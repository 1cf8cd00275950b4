import { Group } from "three";
import type { Review, Rig } from "../generated";
import type { Mode, Studio } from "../mode";
import { setText } from "../ui/children";
import { button, download, el, hint, iconButton, panel, primary } from "../ui/dom";
import { addShortcuts, isTyping, runShortcut, type Shortcut } from "../ui/shortcuts";
import { toggle } from "../ui/switches";
import { toast } from "../ui/toast";
import { capitalised, inWords, reasonOf } from "../ui/words";
import { Draft } from "./draft";
import { RoleFigure, standing } from "./figure";
import { JointList } from "./joint-list";
import { Markers } from "./markers";
import { opposite } from "./sides";
import { Trial } from "./trial";

const FINGER = /^(left|right)(?:Thumb|Index|Middle|Ring|Little)/;
const KINDS = ["found", "picked", "doubtful", "missing"];
const CLOSER = 1.25;

/** The mode in which a character's roles are corrected: click a role, and then a joint. */
export class RolesMode implements Mode {
  readonly name = "roles";
  readonly tools: HTMLElement[];
  readonly dock: HTMLElement[];
  readonly overlay = new Group();
  private readonly draft: Draft;
  private readonly trial: Trial;
  private readonly markers: Markers;
  private readonly figure = new RoleFigure((role) => this.choose(role));
  private readonly joints = new JointList((joint) => this.pick(joint));
  private readonly verdict = Object.assign(el("p", "note"), { id: "roles-verdict" });
  private readonly title = el("span");
  private readonly about = Object.assign(el("p", "about"), { id: "role-joint" });
  private readonly doubt = hint();
  private readonly caption = el("output", "panel trial-caption");
  private readonly buttons = {
    automatic: button(
      "Automatic",
      () => this.pick(),
      "Forget your pick, and find this role automatically",
    ),
    test: button("Test", () => this.test(), "Move each part in turn. Nothing is recorded"),
    revert: button("Revert", () => this.draft.revert(), "Go back to the saved roles"),
    file: button("Role map", () => this.download(), "Download your picks as a file for --roles"),
    save: primary("Save", () => this.save(), "Use these roles, and keep them in the project"),
  };
  private role = "";
  private visit?: AbortController;
  private shown?: Review;
  private tried?: string[]; // the roles to move once the character has its new rig
  private saving?: string;

  constructor(
    private readonly studio: Studio,
    private readonly close: () => void,
  ) {
    const { connection, stage } = studio;
    [this.draft, this.trial] = [new Draft(connection), new Trial(connection)];
    this.markers = new Markers(stage, this.trial.character, (joint) => this.pick(joint));
    this.overlay.add(this.trial.character.object);
    const { automatic, test, revert, file, save } = this.buttons;
    const key = KINDS.map((kind) => el("small", "", el("i", `mark ${kind}`), capitalised(kind)));
    const mirror = toggle(this.draft, "mirror", "Mirror", "Apply each pick to the other side too");
    this.tools = [
      panel(
        ["Roles", iconButton("close", "Close the role editor", close)],
        this.figure.element,
        el("div", "role-key", ...key),
        this.verdict,
        el("div", "even", test, revert, file, save),
      ),
    ];
    const { search, list } = this.joints;
    const options = el("div", "even", automatic, mirror);
    this.dock = [panel([this.title], this.about, this.doubt, options, search, list)];
    addShortcuts("Roles", () => this.visit !== undefined, this.shortcuts);
    this.draft.onChange = () => this.show();
    connection.on("project", ({ corrections }) => {
      const rig = connection.latest.rig;
      const id = this.draft.review?.rig?.id;
      if (!rig || !corrections.some((one) => one.roles === this.saving && one.rig === id)) return;
      this.draft.forget();
      this.saving = undefined;
      toast(`Saved the roles of ${rig.name}`);
      close();
    });
    connection.on("rig", (rig) => this.visit && this.saving === undefined && this.open(rig));
    connection.on("notice", () => Object.assign(this, { saving: undefined }));
    connection.onLink((open) => {
      if (open) this.saving = undefined;
    });
  }

  enter(): void {
    const { connection, stage, character } = this.studio;
    this.visit = new AbortController();
    const { signal } = this.visit;
    character.object.visible = false;
    stage.cover();
    stage.goHome();
    stage.magnify(CLOSER);
    stage.canvas.after(this.caption);
    this.markers.listen(signal);
    addEventListener("keydown", (event) => this.hearKey(event), { signal });
    if (connection.latest.rig) this.open(connection.latest.rig);
  }

  leave(): void {
    const { stage, character } = this.studio;
    this.visit?.abort();
    this.visit = undefined;
    this.caption.remove();
    character.object.visible = true;
    stage.magnify(1);
    stage.lookFrom(stage.azimuth);
  }

  update(seconds: number): void {
    const { trial, markers, caption } = this;
    trial.character.object.position.copy(this.studio.character.object.position);
    trial.update(seconds);
    markers.marked.listed = this.joints.search.value || this.inList ? this.joints.joint : -1;
    markers.update(this.overlay.visible && !trial.playing);
    caption.hidden = !trial.playing;
    setText(caption, trial.playing?.name ?? "");
  }

  private get inList(): boolean {
    return [this.joints.list, this.joints.search].some((one) => one === document.activeElement);
  }

  private open(rig: Rig): void {
    this.role = "";
    this.studio.stage.lookFrom(0);
    this.tried = this.shown = undefined;
    this.overlay.visible = false;
    this.trial.forgetModel();
    this.draft.open(rig.id);
  }

  private get shortcuts(): Shortcut[] {
    const step = (way: "undo" | "redo") => () =>
      this.draft.step(way) || this.studio.connection.call(`keyframe_recorder/${way}`);
    return [
      [
        ["Escape"],
        "Deselect the role, or close the editor",
        () => (this.role ? this.choose("") : this.close()),
      ],
      [["Ctrl+Z"], "Undo", step("undo")],
      [["Shift+Ctrl+Z", "Ctrl+Y"], "Redo", step("redo")],
    ];
  }

  /** Lets shortcuts through from the search field, which keeps the focus, while it is empty. */
  private hearKey(event: KeyboardEvent): void {
    const isSearching = isTyping(event) && event.target === this.joints.search;
    if (isSearching && (event.key === "Escape" || !this.joints.search.value))
      runShortcut(event, this.shortcuts);
  }

  private choose(role: string): void {
    const [before, after] = [this.role, role].map((one) => one.match(FINGER)?.[1]);
    this.role = role;
    this.trial.stop();
    this.show();
    if (role) this.joints.begin();
    if (before !== after) this.lookAtHand(after);
  }

  /** Looks at a hand from above, as fingers hide each other from the front; or else at the body. */
  private lookAtHand(side?: string): void {
    const { stage } = this.studio;
    const hand = this.draft.review?.roles[`${side}Hand`] ?? -1;
    stage.lookFrom(0);
    if (hand < 0 || !this.overlay.visible) return;
    stage.lookFrom(side === "left" ? 1.1 : -1.1, 1);
    stage.focusOn(this.markers.place(hand), 1.4);
  }

  private pick(joint?: number): void {
    if (!this.role) {
      toast("Click a role in the figure first, and then its joint");
      return;
    }
    this.tried = this.draft.mirror ? [this.role, opposite(this.role)] : [this.role];
    this.draft.pick(this.role, joint);
    this.joints.begin();
  }

  private test(): void {
    const wasPlaying = this.trial.playing;
    this.choose("");
    if (!wasPlaying) this.trial.play();
  }

  private save(): void {
    this.saving = this.draft.review?.written;
    this.draft.save();
  }

  private download(): void {
    const { review } = this.draft;
    const stem = review?.rig?.name.replace(/\.\w+$/, "");
    if (review) download(new Blob([review.file]), `${stem}.roles.yaml`);
  }

  private show(): void {
    const { draft, role, buttons } = this;
    const { review, picks, waiting, unsaved } = draft;
    const named = review?.joints.findIndex(({ name }) => name === picks[role]) ?? -1;
    const joint = named < 0 ? (review?.roles[role] ?? -1) : named;
    this.figure.show(draft, role);
    this.joints.show(review, joint);
    this.markers.joints = review?.joints ?? [];
    this.markers.marked.chosen = joint;
    setText(this.title, role ? inWords(role) : "Joints");
    setText(this.about, role ? standing(draft, role)[1] : "Click a role, and then its joint.");
    setText(this.doubt, joint < 0 ? "" : capitalised(plain(review?.doubts[role] ?? "")));
    setText(this.verdict, waiting || !review ? "Trying the roles…" : verdictOn(review, unsaved));
    this.verdict.classList.toggle("problem", !waiting && Boolean(review?.problem));
    buttons.automatic.disabled = !(role in picks);
    buttons.revert.disabled = !unsaved;
    buttons.test.disabled = buttons.file.disabled = waiting || !review?.rig;
    buttons.save.disabled = buttons.test.disabled || !unsaved;
    if (review && !waiting && review !== this.shown) this.tryOut(review);
  }

  private async tryOut(review: Review): Promise<void> {
    this.shown = review;
    // If the picks make no valid rig, keep showing the last one.
    const rig = review.rig ?? (this.overlay.visible ? null : this.studio.connection.latest.rig);
    this.trial.stop();
    try {
      if (rig) await this.trial.show(rig, review.moves);
    } catch (error) {
      toast(`The test cannot be shown: ${reasonOf(error)}`);
    }
    if (review !== this.shown) return;
    const side = this.overlay.visible ? undefined : this.role.match(FINGER)?.[1];
    this.overlay.visible = true;
    if (side) this.lookAtHand(side); // the role was chosen before the character had loaded
    if (review.rig && this.tried) this.trial.play(this.tried);
  }
}

/** A problem's text without its advice to write a role map, which this editor replaces. */
const plain = (problem: string) => problem.replace(/; [^;]*role map[^;]*$/, "");

function verdictOn({ problem, doubts, roles, rig }: Review, unsaved: boolean): string {
  const doubted = Object.keys(doubts).filter((role) => roles[role] !== -1);
  const state = unsaved ? " The picks are not saved yet." : "";
  if (problem) return `${capitalised(plain(problem))}.${rig ? state : " Your picks are kept."}`;
  return `It passes the check${doubted.length ? "; look at the doubtful roles" : ""}.${state}`;
}
