import type { Connection } from "../connection";
import type { Scheme, Tie } from "../generated";
import { download } from "../ui/dom";
import { toast } from "../ui/toast";
import { inputsOf, outputsOf } from "./ties";

const SEND_MS = 80; // between the edits of a slider
const LARGEST = 2 ** 20;
const KEPT = "scheme"; // where the studio kept the user's last scheme, with project format 2

/** The scheme that is being edited. Edits show here at once, ahead of the graph's answer. */
export class SchemeDraft {
  scheme: Scheme = { version: 1, name: "", base: "", ties: [] };
  private readonly listeners: (() => void)[] = [];
  private unsent = false;
  private sending?: Promise<void>;

  constructor(private readonly connection: Connection) {
    for (const channel of ["scheme", "project"] as const) connection.on(channel, () => this.hear());
  }

  get state() {
    return this.connection.latest.scheme;
  }

  /** The user's own schemes by name, each as JSON. Choosing or editing another loses none. */
  get own(): Map<string, string> {
    const left = localStorage.getItem(KEPT);
    const own = new Map<string, string>(left ? [[JSON.parse(left).name, left]] : []);
    for (const one of Object.entries(this.connection.latest.project?.schemes ?? {}))
      own.set(...one);
    if (this.state && this.isOwn) own.set(this.scheme.name, JSON.stringify(this.scheme));
    return own;
  }

  get isOwn(): boolean {
    return !this.isShipped(this.scheme);
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** A tie's joint on this character, or -1. */
  jointOf(tie: Tie): number {
    const known = this.state?.scheme.ties.findIndex(({ joint }) => joint === tie.joint) ?? -1;
    if (known >= 0) return this.state?.joints[known] ?? -1;
    const joints = this.connection.latest.rig?.joints ?? [];
    return joints.findIndex(({ name, role }) => tie.joint === (role ?? name));
  }

  /** Switches to a shipped scheme by its name, or to any other by its `text`. */
  async choose(name: string, text?: string): Promise<void> {
    await this.sending;
    await this.connection.call("puppet_mapper/use_scheme", { name, text });
  }

  /** Edits the scheme. A shipped scheme is copied first, and a new name is made unique. */
  edit(change: Partial<Scheme>): void {
    const scheme = { ...this.scheme, ...change };
    if (this.isShipped(scheme)) scheme.name = `my ${scheme.name}`;
    if (scheme.name !== this.scheme.name) scheme.name = this.unused(scheme.name);
    this.take(scheme);
    this.unsent = true;
    this.sending ??= this.send();
  }

  /** Edits a tie. An input or an output that does not suit the change is reset to its default. */
  editTie(index: number, change: Partial<Tie>): void {
    const tie = { ...this.scheme.ties[index], ...change };
    if (!inputsOf(tie.source).includes(tie.input)) [tie.input] = inputsOf(tie.source);
    if (tie.input !== this.scheme.ties[index].input) [tie.output] = outputsOf(tie.input);
    this.edit({ ties: this.scheme.ties.with(index, tie) });
  }

  async open(file: File): Promise<void> {
    if (file.size > LARGEST) return toast(`${file.name}: is larger than the limit of 1 MB`);
    await this.choose(file.name, await file.text());
  }

  /** Downloads the scheme as YAML, which the graph writes once it has the last edit. */
  async save(): Promise<void> {
    await this.sending;
    if (!this.state) return;
    download(new Blob([this.state.text], { type: "text/yaml" }), `${this.state.scheme.name}.yaml`);
  }

  private async send(): Promise<void> {
    while (this.unsent) {
      this.unsent = false;
      const given = { name: this.scheme.name, text: JSON.stringify(this.scheme) };
      await this.connection.call("puppet_mapper/use_scheme", given);
      if (this.unsent) await new Promise((done) => setTimeout(done, SEND_MS));
    }
    this.sending = undefined;
    this.hear();
  }

  private unused(name: string): string {
    const { own } = this;
    let free = name;
    for (let number = 2; own.has(free); number++) free = `${name.slice(0, 55)} ${number}`;
    return free;
  }

  private isShipped({ name }: Scheme): boolean {
    return Object.hasOwn(this.state?.choices ?? {}, name);
  }

  private hear(): void {
    this.take(this.sending || !this.state ? this.scheme : this.state.scheme);
  }

  private take(scheme: Scheme): void {
    this.scheme = scheme;
    for (const listener of this.listeners) listener();
  }
}
