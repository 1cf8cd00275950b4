import type { Connection } from "../connection";
import { download } from "../ui/downloads";
import { toast } from "../ui/toast";
import { inputsOf, outputsOf, type Scheme, type Tie } from "./protocol";

const SEND_MS = 80;
const ECHO_MS = 1500; // for which an edit outranks what the graph says
const LARGEST = 2 ** 20;
const KEPT = "scheme";

/** The graph's scheme, running ahead of its word while it is edited. */
export class SchemeRemote {
  scheme: Scheme = { version: 1, name: "", base: "", ties: [] };
  private readonly listeners: (() => void)[] = [];
  private sending?: number;
  private waiting?: number;

  constructor(private readonly connection: Connection) {
    connection.on("scheme", () => this.hear());
  }

  get state() {
    return this.connection.latest.scheme;
  }

  /** The last that was the user's own, which choosing another does not lose. */
  get own(): Scheme | undefined {
    return JSON.parse(localStorage.getItem(KEPT) ?? "null") ?? undefined;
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

  choose(name: string): void {
    this.stopWaiting();
    this.connection.send({ type: "scheme", name });
  }

  /** An edit of a shipped scheme makes a new one. */
  edit(change: Partial<Scheme>): void {
    const scheme = { ...this.scheme, ...change };
    if (this.isShipped(scheme)) scheme.name = `my ${scheme.name}`;
    this.take(scheme);
    this.sending ??= window.setTimeout(() => {
      this.sending = undefined;
      const { name } = this.scheme;
      this.connection.send({ type: "scheme", name, text: JSON.stringify(this.scheme) });
    }, SEND_MS);
    clearTimeout(this.waiting);
    this.waiting = window.setTimeout(() => {
      this.stopWaiting();
      this.hear();
    }, ECHO_MS);
  }

  /** What no longer goes with the change becomes the usual. */
  editTie(index: number, change: Partial<Tie>): void {
    const tie = { ...this.scheme.ties[index], ...change };
    if (!inputsOf(tie.source).includes(tie.input)) [tie.input] = inputsOf(tie.source);
    if (tie.input !== this.scheme.ties[index].input) [tie.output] = outputsOf(tie.input);
    this.edit({ ties: this.scheme.ties.with(index, tie) });
  }

  async open(file: File): Promise<void> {
    if (file.size > LARGEST) return toast(`${file.name}: is larger than the limit of 1 MB`);
    this.stopWaiting();
    this.connection.send({ type: "scheme", name: file.name, text: await file.text() });
  }

  save(): void {
    download(new Blob([this.state?.text ?? ""], { type: "text/yaml" }), `${this.scheme.name}.yaml`);
  }

  private isShipped({ name }: Scheme): boolean {
    return Object.hasOwn(this.state?.choices ?? {}, name);
  }

  private stopWaiting(): void {
    for (const timer of [this.waiting, this.sending]) clearTimeout(timer);
    this.waiting = this.sending = undefined;
  }

  private hear(): void {
    this.take(this.waiting || !this.state ? this.scheme : this.state.scheme);
  }

  private take(scheme: Scheme): void {
    this.scheme = scheme;
    if (this.state && this.isOwn) localStorage.setItem(KEPT, JSON.stringify(scheme));
    for (const listener of this.listeners) listener();
  }
}
