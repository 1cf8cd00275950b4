import { Raycaster, Vector2, Vector3 } from "three";
import type { Stage } from "./stage";

export const pixelOf = (event: MouseEvent) => new Vector2(event.clientX, event.clientY);

/** Between the stage and the pixels of the window, which its canvas fills. */
export class Lens {
  constructor(private readonly stage: Stage) {}

  pixel(place: Vector3): Vector2 {
    const { x, y } = place.clone().project(this.camera);
    return new Vector2(((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2);
  }

  ray({ x, y }: Vector2): Raycaster {
    const caster = new Raycaster();
    const share = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(share, this.camera);
    return caster;
  }

  towardsViewer(place: Vector3): Vector3 {
    return this.camera.position.clone().sub(place).normalize();
  }

  get right(): Vector3 {
    return new Vector3().setFromMatrixColumn(this.camera.matrixWorld, 0);
  }

  /** Out of the screen. */
  get outwards(): Vector3 {
    return new Vector3().setFromMatrixColumn(this.camera.matrixWorld, 2);
  }

  pixelsPerMetre(place: Vector3): number {
    return this.pixel(this.right.add(place)).distanceTo(this.pixel(place));
  }

  private get camera() {
    this.stage.camera.updateMatrixWorld();
    return this.stage.camera;
  }
}
