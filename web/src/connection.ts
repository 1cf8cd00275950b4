import type { Channels, Command } from "./protocol";

const RETRY_MS = 700;
const STALL_MS = 2000;

/** The link to one puppet's graph. It keeps each channel's newest value, and reconnects by itself. */
export class Connection {
  readonly latest: Partial<Channels> = {};
  private socket?: WebSocket;
  private awaitingUpdate = false;
  private askedAt = 0;
  private readonly events = new EventTarget();
  private closed = false;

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
      const changed: Partial<Channels> = JSON.parse(message.data);
      this.awaitingUpdate = false;
      Object.assign(this.latest, changed);
      for (const channel of Object.keys(changed)) this.events.dispatchEvent(new Event(channel));
    };
    socket.onclose = () => {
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

  send(command: Command): void {
    if (this.open) this.socket?.send(JSON.stringify(command));
  }

  /** A service that takes no arguments. */
  call(service: string): void {
    this.send({ type: "call", service });
  }

  /** Call once for each frame drawn: the server sends nothing unasked. */
  requestUpdate(): void {
    if (this.awaitingUpdate) return;
    [this.awaitingUpdate, this.askedAt] = [true, performance.now()];
    this.send({ type: "next" });
  }
}
