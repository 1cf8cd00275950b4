import { MathUtils, Vector3 } from "three";
import type { Controls } from "../generated";
import { hipsOf } from "../protocol";
import { headingOf } from "../scene/angles";
import { rotationFromRest } from "../scene/binding";
import type { Character } from "../scene/character";
import type { Stage } from "../scene/stage";

const AWAY = 0.8; // metres from the origin
const TAKE_UP = 0.8; // seconds
const TWIST = 0.25; // radians that hips turn over planted feet

/**
 * A character's position on the floor, relative to its rest position, and its heading in radians. A
 * small twist of the hips does not count as a heading.
 */
export function floorPlacement(character: Character): { place: Vector3; heading: number } {
  const hips = character.joints[hipsOf(character.rig)];
  if (!hips) return { place: new Vector3(), heading: 0 };
  const heading = headingOf(rotationFromRest(hips));
  return {
    place: hips.position.clone().sub(hips.rest.position).multiply(character.object.scale).setZ(0),
    heading: heading * MathUtils.smoothstep(Math.abs(heading), TWIST, 2 * TWIST),
  };
}

/** Makes the view follow a puppet once it has started to walk, live or in a take. */
export class FollowCamera {
  private engaged = 0; // seconds

  constructor(
    private readonly stage: Stage,
    private readonly character: Character,
  ) {}

  update(controls: Controls | undefined, seconds: number): void {
    const { place } = floorPlacement(this.character);
    const paced = controls?.scheme === "arms" && Boolean(controls.pace || controls.turn);
    if (!(this.engaged || paced || controls?.scheme === "walk" || place.length() > AWAY)) return;
    this.engaged += seconds;
    place.multiplyScalar(MathUtils.smoothstep(this.engaged, 0, TAKE_UP));
    this.stage.follow(place, seconds, this.stage.following);
  }

  stop(): void {
    if (this.engaged) this.stage.goHome();
    this.engaged = 0;
  }
}
