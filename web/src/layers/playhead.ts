import { type Place, TransportPlayhead } from "../timeline/playhead";
import type { LayersRemote } from "./remote";

/** The place in the layers, which nobody moves while one is recorded. */
export class LayersPlayhead extends TransportPlayhead {
  constructor(private readonly remote: LayersRemote) {
    super(remote.connection, 0.005); // it rests on a frame of the stack
  }

  override seek(at: number): void {
    if (!this.remote.recording) super.seek(Math.min(at, this.remote.length));
  }

  protected after(seconds: number): number {
    const { layering, speed = 1 } = this.connection.latest.transport ?? {};
    const moving = this.remote.length > 0 || this.remote.recording;
    return Math.max((layering?.playhead ?? 0) + (moving ? speed * seconds : 0), 0);
  }

  protected play(place: Place): void {
    if (!this.remote.recording) this.remote.use("play", place);
  }
}
