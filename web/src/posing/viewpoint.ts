import { MOUSE, Vector3 } from "three";
import type { Stage } from "../scene/stage";
import type { Figure } from "./figure";

const CLOSER = 1.06;
const ROAM = 0.6; // metres that the hips may go before the view follows
const SECONDS_A_TURN = 14;

/** The camera while posing. It keeps still unless the character leaves, so that travel shows. */
export class Viewpoint {
  turntable = false;
  private readonly focus = new Vector3();

  constructor(
    private readonly stage: Stage,
    private readonly figure: Figure,
  ) {}

  enter(): void {
    this.stage.magnify(CLOSER);
    this.stage.controls.mouseButtons.MIDDLE = MOUSE.ROTATE; // as in Blender
  }

  leave(): void {
    this.stage.magnify(1);
    this.stage.controls.mouseButtons.MIDDLE = MOUSE.DOLLY;
    this.stage.goHome();
  }

  update(seconds: number): void {
    const hips = this.hips();
    this.focus.sub(hips).setZ(0).clampLength(0, ROAM).add(hips);
    this.stage.follow(this.focus, seconds);
    if (this.turntable) this.stage.orbit((2 * Math.PI * Math.min(seconds, 0.1)) / SECONDS_A_TURN);
  }

  lookFrom(): void {
    this.focus.copy(this.hips());
    this.stage.lookFrom(this.stage.azimuth);
  }

  /** Moves the camera close to a joint, and orbits about that joint from then on. */
  closeOn(joint: number): void {
    this.stage.focusOn(this.figure.place(joint), 2);
  }

  private hips(): Vector3 {
    const { parts, character } = this.figure;
    return parts ? this.figure.place(parts.hips).sub(character.object.position) : new Vector3();
  }
}
