import { Quaternion } from "three";
import type { Connection } from "../connection";
import type { Rig, TrialMove } from "../generated";
import { fetchOk } from "../http";
import type { Pose } from "../protocol";
import { Character } from "../scene/character";

const SECONDS = 1.5; // of a move, there and back

/** A copy of the character that tries the picks out. The graph knows nothing of it. */
export class Trial {
  readonly character = new Character();
  private model?: Promise<string>;
  private moves: TrialMove[] = [];
  private queue: TrialMove[] = [];
  private elapsed = 0;

  constructor(private readonly connection: Connection) {}

  get playing(): TrialMove | undefined {
    return this.queue[0];
  }

  /** Drops the cached model, for when the next rig comes from another file. */
  forgetModel(): void {
    this.model?.then(URL.revokeObjectURL, () => {});
    this.model = undefined;
    this.stop();
  }

  async show(rig: Rig, moves: TrialMove[]): Promise<void> {
    this.model ??= this.fetchModel();
    await this.character.load(rig, await this.model);
    if (this.character.rig?.id === rig.id) [this.moves, this.queue] = [moves, []];
  }

  /** Plays the moves that show these roles, or else all the moves. */
  play(roles?: string[]): void {
    const shows = (move: TrialMove) => !roles || roles.some((one) => move.roles.includes(one));
    [this.queue, this.elapsed] = [this.moves.filter(shows), 0];
  }

  stop(): void {
    this.queue = [];
  }

  update(seconds: number): void {
    this.elapsed += Math.min(seconds, 0.2);
    if (this.elapsed > SECONDS) [this.queue, this.elapsed] = [this.queue.slice(1), 0];
    const [{ rig }, move] = [this.character, this.playing ?? this.moves[0]];
    if (!rig || move?.poses[0].length !== 7 * rig.joints.length) return;
    const swing = Math.min(1.15 * Math.sin((Math.PI * this.elapsed) / SECONDS) ** 2, 1);
    this.character.show(between(rig, move, this.playing ? swing : 0));
  }

  private async fetchModel(): Promise<string> {
    const response = await fetchOk(this.connection.route("/character.glb"));
    return URL.createObjectURL(await response.blob());
  }
}

function between(rig: Rig, { poses }: TrialMove, fraction: number): Pose {
  const place = fraction * (poses.length - 1);
  const [from, to, mix] = [poses[Math.floor(place)], poses[Math.ceil(place)], place % 1];
  const joints = from.map((value, at) => value + mix * (to[at] - value));
  for (let at = 3; at < joints.length; at += 7)
    Quaternion.slerpFlat(joints, at, from, at, to, at, mix);
  return { rig: rig.id, joints };
}
