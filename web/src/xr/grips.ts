import type { Vector3 } from "three";
import type { Side } from "../protocol";
import type { Reach } from "./reach";
import type { Room } from "./room";

const NEAREST = 0.06; // metres; hands closer than this give no reliable rotation or scale

/** Something in the room that one hand can take hold of. */
export interface Handle {
  within(point: Vector3): boolean;
  drag(from: Vector3, to: Vector3): void;
  light(lit: boolean): void;
}

/** Tracks what the hands hold besides the character: a handle each, or the world itself. */
export class Grips {
  /** The sides that hold something, or are about to. */
  busy: Side[] = [];
  world: Reach[] = [];
  private readonly held = new Map<Side, Handle>();
  private before: Reach[] = [];

  constructor(
    private readonly room: Room,
    private readonly handles: Handle[],
    private readonly felt: (side: Side, taken: boolean) => void,
  ) {}

  update(reaches: Reach[]): void {
    for (const side of this.held.keys()) {
      if (reaches.some((one) => one.side === side && one.closed)) continue;
      this.held.delete(side);
      this.felt(side, false);
    }
    const touched = reaches.map((reach) => this.follow(reach));
    for (const handle of this.handles) handle.light(touched.includes(handle));
    this.carryWorld(reaches.filter((one) => !this.held.has(one.side)));
    this.busy = reaches
      .filter((one, index) => touched[index] || this.world.includes(one))
      .map((one) => one.side);
    this.before = reaches;
  }

  holds(side: Side): boolean {
    return this.held.has(side) || this.world.some((one) => one.side === side);
  }

  private follow(reach: Reach): Handle | undefined {
    const [was, held] = [this.was(reach), this.held.get(reach.side)];
    if (held) {
      held.drag((was ?? reach).grip, reach.grip);
      return held;
    }
    if (this.holds(reach.side)) return undefined;
    const near = this.handles.find((handle) => handle.within(reach.grip));
    if (near && reach.closed && was?.closed === false) {
      this.held.set(reach.side, near);
      this.felt(reach.side, true);
    }
    return near;
  }

  /** Moves the world with one squeeze or two pinches. A single pinch has just missed a part. */
  private carryWorld(free: Reach[]): void {
    const pinching = free.filter((one) => one.empty && !one.controller);
    const world = pinching.length === 2 ? pinching : free.filter((one) => one.squeezing);
    const sides = (some: Reach[]) => some.map((one) => one.side).join();
    const [from, to] = [this.world, world].map((some) => some.map((one) => one.grip));
    if (sides(world) !== sides(this.world)) {
      for (const { side } of world.length ? world : this.world) this.felt(side, world.length > 0);
    } else if (world.length === 1) {
      this.room.carry(from[0], to[0]);
    } else if (world.length === 2) {
      const [a, b] = [from, to].map(([left, right]) => left.clone().sub(right));
      const level = Math.min(Math.hypot(a.x, a.y), Math.hypot(b.x, b.y)) > NEAREST;
      const yaw = level ? Math.atan2(b.y, b.x) - Math.atan2(a.y, a.x) : 0;
      const growth = Math.max(b.length(), NEAREST) / Math.max(a.length(), NEAREST);
      const [start, end] = [from, to].map(([left, right]) => left.clone().lerp(right, 0.5));
      this.room.carry(start, end, yaw, growth);
    }
    this.world = world;
  }

  private was({ side }: Reach): Reach | undefined {
    return this.before.find((one) => one.side === side);
  }
}
