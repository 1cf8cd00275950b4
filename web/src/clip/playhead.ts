import type { Connection } from "../connection";
import { type Place, TransportPlayhead } from "../timeline/playhead";

/** The place in the open clip. */
export class ClipPlayhead extends TransportPlayhead {
  constructor(connection: Connection) {
    super(connection, 0.001);
  }

  /** A take's clip is its trimmed part. */
  get origin(): number {
    const { project, clip } = this.connection.latest;
    return project?.takes.find(({ id }) => id === clip?.take)?.trim?.[0] ?? 0;
  }

  protected after(seconds: number): number {
    return (this.connection.latest.transport?.seconds ?? 0) + seconds;
  }

  protected play(place: Place): void {
    this.connection.call("keyframe_recorder/play_clip", place);
  }
}
