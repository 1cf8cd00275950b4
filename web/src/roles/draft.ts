import type { Connection } from "../connection";
import type { Picks, Review } from "../generated";
import { fetchOk } from "../http";
import { toast } from "../ui/toast";
import { reasonOf } from "../ui/words";
import { opposite } from "./sides";

const same = (a: Picks, b: Picks) =>
  Object.keys({ ...a, ...b }).every((role) => a[role] === b[role]);

/** The roles that the user has picked for the character. Only this browser has them until saved. */
export class Draft {
  picks: Picks = {};
  /** The graph's review of the picks. While `waiting`, it is of the previous picks. */
  review?: Review;
  waiting = false;
  mirror = true;
  onChange = () => {};
  private saved: Picks = {};
  private rig?: number;
  private earlier: Picks[] = [];
  private later: Picks[] = [];
  private asked = 0;

  constructor(private readonly connection: Connection) {}

  get unsaved(): boolean {
    return !same(this.picks, this.saved);
  }

  /** Starts on a rig, with any picks that were left unsaved for it. */
  async open(rig: number): Promise<void> {
    [this.rig, this.review, this.earlier, this.later] = [rig, undefined, [], []];
    this.picks = this.saved = {};
    if (!(await this.ask(null))) return;
    this.picks = this.saved = (this.review as Review | undefined)?.picks ?? {};
    const left = localStorage.getItem(this.key);
    if (left) await this.use(JSON.parse(left));
    else this.onChange();
  }

  /** Gives a role to a joint. With no joint, the role is found automatically again. */
  pick(role: string, joint?: number): void {
    const [picks, joints] = [{ ...this.picks }, this.review?.joints ?? []];
    const give = (to: string, name?: string) => {
      for (const one of Object.keys(picks))
        if (one === to || (picks[one] === name && one !== "character")) delete picks[one];
      if (name !== undefined) picks[to] = name;
    };
    const twin = joint === undefined ? undefined : joints[joints[joint].twin];
    const mirrored = this.mirror && opposite(role) !== role && (joint === undefined || !!twin);
    if (mirrored) give(opposite(role), twin?.name);
    give(role, joint === undefined ? undefined : joints[joint].name);
    this.change(picks);
  }

  revert(): void {
    this.change(this.saved);
  }

  /** Undoes or redoes an unsaved pick, and gives false if there is none. */
  step(way: "undo" | "redo"): boolean {
    const [from, to] = way === "undo" ? [this.earlier, this.later] : [this.later, this.earlier];
    const picks = from.pop() ?? (way === "undo" && this.unsaved ? this.saved : undefined);
    if (!picks) return false;
    to.push(this.picks);
    this.use(picks);
    return true;
  }

  save(): void {
    if (!this.review?.rig) return;
    const roles = this.review.written;
    this.connection.call("keyframe_recorder/correct_roles", { roles });
  }

  /** Removes the picks from this browser's storage, once the project has them. */
  forget(): void {
    localStorage.removeItem(this.key);
  }

  private get key(): string {
    return `roles of ${this.rig}`;
  }

  private change(picks: Picks): void {
    [this.earlier, this.later] = [[...this.earlier, this.picks], []];
    this.use(picks);
  }

  private async use(picks: Picks): Promise<void> {
    this.picks = picks;
    if (this.unsaved) localStorage.setItem(this.key, JSON.stringify(picks));
    else this.forget();
    if (await this.ask(picks)) this.onChange();
  }

  /** Fetches a review of the picks. Gives false if that failed, or a later request overtook it. */
  private async ask(picks: Picks | null): Promise<boolean> {
    const turn = ++this.asked;
    this.waiting = true;
    this.onChange();
    try {
      const review = await reviewOf(this.connection, picks);
      if (turn === this.asked) [this.review, this.waiting] = [review, false];
      return turn === this.asked;
    } catch (error) {
      toast(`The roles cannot be tried: ${reasonOf(error)}`);
      return false;
    }
  }
}

export async function reviewOf(connection: Connection, picks: Picks | null): Promise<Review> {
  const body = JSON.stringify(picks);
  const response = await fetchOk(connection.route("/roles"), { method: "POST", body });
  return response.json();
}
