import { batch, type Signal, signal } from "@preact/signals";
import type { PageMessage, Reply, Services } from "./generated";
import type { Channels } from "./protocol";

const RETRY_MS = 700;
const STALL_MS = 2000;
const UNSENT = "The graph has stopped, so that was not done";
const UNANSWERED = "The graph stopped before it answered, so that may not have been kept";
const SET = "set_parameters_atomically";

type NodeOf<S> = S extends `${infer N}/${typeof SET}` ? N : never;
type Node = NodeOf<keyof Services>;

/** The WebSocket to one puppet's graph. It keeps each channel's newest value, and reconnects. */
export class Connection {
  /** Each channel's newest value. They are signals, so a view that reads one is kept up to date. */
  readonly latest: Readonly<Partial<Channels>> = new Proxy(
    {},
    { get: (_, name) => this.channel(name).value },
  );
  readonly online = signal(false);
  private readonly channels = new Map<PropertyKey, Signal<unknown>>();
  private socket?: WebSocket;
  private awaitingUpdate = false;
  private askedAt = 0;
  private readonly events = new EventTarget();
  private closed = false;
  private calls = 0;
  private readonly unanswered = new Map<number, (reply: Reply) => void>();

  /** `puppet` is the puppet's ROS namespace, or empty for the studio's own puppet. */
  constructor(private readonly puppet: string) {}

  /** The URL of one of the server's routes, for this puppet. */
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
      [this.awaitingUpdate, this.online.value] = [false, true];
      this.events.dispatchEvent(new Event("link"));
    };
    socket.onmessage = (message) => {
      const { reply, ...changed }: Partial<Channels> & { reply?: Reply } = JSON.parse(message.data);
      if (!reply) this.awaitingUpdate = false;
      this.update(changed);
      if (reply) this.hear(reply);
    };
    socket.onclose = () => {
      this.online.value = false;
      for (const id of this.unanswered.keys()) this.hear({ id, revision: 0, error: UNANSWERED });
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

  /**
   * Whether the server still answers. A failed network leaves the socket open, and only delays it.
   */
  get answering(): boolean {
    return this.open && !(this.awaitingUpdate && performance.now() - this.askedAt > STALL_MS);
  }

  on<K extends keyof Channels>(channel: K, handle: (value: Channels[K]) => void): void {
    this.events.addEventListener(channel, () => handle(this.latest[channel] as Channels[K]));
  }

  /** Calls `handle` whenever the socket opens or closes. */
  onLink(handle: (open: boolean) => void): void {
    this.events.addEventListener("link", () => handle(this.open));
  }

  send(command: PageMessage): void {
    if (this.open) this.socket?.send(JSON.stringify(command));
  }

  /**
   * Calls a service and gives its reply, by which time `latest` has what the call changed. Calls
   * reach the graph in the order in which they are made.
   */
  ask<S extends keyof Services>(service: S, given?: Services[S]): Promise<Reply> {
    if (!this.open) return Promise.resolve({ id: 0, revision: 0, error: UNSENT });
    const id = ++this.calls;
    this.send({ type: "call", id, service, arguments: given });
    return new Promise((resolve) => this.unanswered.set(id, resolve));
  }

  /**
   * Calls a service, and gives whether it succeeded. An error goes to `refused`, or to `notice`.
   */
  async call<S extends keyof Services>(
    service: S,
    given?: Services[S],
    refused = (text: string) => this.update({ notice: { text } }),
  ): Promise<boolean> {
    const { error } = await this.ask(service, given);
    if (error) refused(error);
    return error === undefined;
  }

  /** Sets some of a node's parameters. */
  set<N extends Node>(node: N, values: Services[`${N}/${typeof SET}`]): Promise<boolean> {
    return this.call(`${node}/${SET}`, values);
  }

  /** Asks for what has changed. Call it for each frame drawn: the server sends nothing unasked. */
  requestUpdate(): void {
    if (this.awaitingUpdate) return;
    [this.awaitingUpdate, this.askedAt] = [true, performance.now()];
    this.send({ type: "next" });
  }

  private channel(name: PropertyKey): Signal<unknown> {
    if (!this.channels.has(name)) this.channels.set(name, signal());
    return this.channels.get(name) as Signal<unknown>;
  }

  private hear(reply: Reply): void {
    this.unanswered.get(reply.id)?.(reply);
    this.unanswered.delete(reply.id);
  }

  private update(changed: Partial<Channels>): void {
    batch(() => {
      for (const [name, value] of Object.entries(changed)) this.channel(name).value = value;
    });
    for (const channel of Object.keys(changed)) this.events.dispatchEvent(new Event(channel));
  }
}
