import { held as holders } from "./state";

const SECONDS = 0.09;
const GLIDES = { grab: [520, 880], release: [620, 330] }; // hertz

/** A rising note when a hand takes hold, and a falling one when it lets go. */
export class GrabSounds {
  on = true;
  private audio?: AudioContext;
  private held = new Set<string>();

  constructor() {
    holders.subscribe((all) => {
      // A mouse or a touch needs no sound to confirm its press.
      const clients = all.map(({ client }) => client);
      const held = new Set(clients.filter((client) => !client.includes("/pointer")));
      if ([...held].some((client) => !this.held.has(client))) this.play("grab");
      if ([...this.held].some((client) => !held.has(client))) this.play("release");
      this.held = held;
    });
  }

  /** Browsers allow no sound until the page has been clicked or typed in. */
  play(kind: keyof typeof GLIDES): void {
    if (!this.on || navigator.userActivation?.hasBeenActive === false) return;
    this.audio ??= new AudioContext();
    const [from, to] = GLIDES[kind];
    const [note, volume] = [new OscillatorNode(this.audio), new GainNode(this.audio)];
    const now = this.audio.currentTime;
    note.frequency.setValueAtTime(from, now).exponentialRampToValueAtTime(to, now + SECONDS);
    volume.gain.setValueAtTime(0.2, now).exponentialRampToValueAtTime(0.001, now + 2 * SECONDS);
    note.connect(volume).connect(this.audio.destination);
    note.start();
    note.stop(now + 2 * SECONDS);
  }
}
