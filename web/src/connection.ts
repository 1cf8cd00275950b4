import type { PageMessage, Reply, Services } from "./generated";
import type { Channels } from "./protocol";

const RETRY_MS = 700;
const STALL_MS = 2000;
const UNHEARD: Reply = { id: 0, revision: 0, error: "" }; // the page says that it has no link
const SET = "set_parameters_atomically";

type NodeOf<S> = S extends `${infer N}/${typeof SET}` ? N : never;
type Node = NodeOf<keyof Services>;

/** The link to one puppet's graph. It keeps each channel's newest value, and reconnects by itself. */
export class Connection {
  readonly latest: Partial<Channels> = {};
  private socket?: WebSocket;
  private awaitingUpdate = false;
  private askedAt = 0;
  private readonly events = new EventTarget();
  private closed = false;
  private calls = 0;
  private readonly unanswered = new Map<number, (reply: Reply) => void>();

  /** `puppet` is a namespace, or empty for the studio's own. */
  constructor(private readonly puppet: string) {}

  /** The address of a route, for this puppet. */
  route(path: string, query: Record<string, string> = {}): string {
    return `${path}?${new URLSearchParams({ puppet: this.puppet, ...query })}`;
  }

  connect(): void {
    if (this.closed) return;
    const socket = new WebSocket(
      `${location.origin.replace("http", "ws")}${this.route("/socket")}`,
    );
    this.socket = socket;
    socket.onopen = () => {
      this.awaitingUpdate = false;
      this.events.dispatchEvent(new Event("link"));
    };
    socket.onmessage = (message) => {
      const { reply, ...changed }: Partial<Channels> & { reply?: Reply } = JSON.parse(message.data);
      if (!reply) this.awaitingUpdate = false;
      this.update(changed);
      if (reply) this.hear(reply);
    };
    socket.onclose = () => {
      for (const id of this.unanswered.keys()) this.hear({ ...UNHEARD, id });
      this.events.dispatchEvent(new Event("link"));
      setTimeout(() => this.connect(), RETRY_MS);
    };
  }

  close(): void {
    this.closed = true;
    this.socket?.close();
  }

  get open(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  /** A network that fails leaves the socket open, and whatever is sent arrives late. */
  get answering(): boolean {
    return this.open && !(this.awaitingUpdate && performance.now() - this.askedAt > STALL_MS);
  }

  on<K extends keyof Channels>(channel: K, handle: (value: Channels[K]) => void): void {
    this.events.addEventListener(channel, () => handle(this.latest[channel] as Channels[K]));
  }

  onLink(handle: (open: boolean) => void): void {
    this.events.addEventListener("link", () => handle(this.open));
  }

  send(command: PageMessage): void {
    if (this.open) this.socket?.send(JSON.stringify(command));
  }

  /**
   * By the time of its reply, `latest` has what it changed.
   * Edits reach the graph in the order in which they are made.
   */
  ask<S extends keyof Services>(service: S, given?: Services[S]): Promise<Reply> {
    if (!this.open) return Promise.resolve(UNHEARD);
    const id = ++this.calls;
    this.send({ type: "call", id, service, arguments: given });
    return new Promise((resolve) => this.unanswered.set(id, resolve));
  }

  /** Whether it was done. A refusal goes to `refused`, or else is this tab's notice. */
  async call<S extends keyof Services>(
    service: S,
    given?: Services[S],
    refused = (text: string) => this.update({ notice: { text } }),
  ): Promise<boolean> {
    const { error } = await this.ask(service, given);
    if (error) refused(error);
    return error === undefined;
  }

  set<N extends Node>(node: N, values: Services[`${N}/${typeof SET}`]): Promise<boolean> {
    return this.call(`${node}/${SET}`, values);
  }

  /** Call once for each frame drawn: the server sends nothing unasked. */
  requestUpdate(): void {
    if (this.awaitingUpdate) return;
    [this.awaitingUpdate, this.askedAt] = [true, performance.now()];
    this.send({ type: "next" });
  }

  private hear(reply: Reply): void {
    this.unanswered.get(reply.id)?.(reply);
    this.unanswered.delete(reply.id);
  }

  private update(changed: Partial<Channels>): void {
    Object.assign(this.latest, changed);
    for (const channel of Object.keys(changed)) this.events.dispatchEvent(new Event(channel));
  }
}
