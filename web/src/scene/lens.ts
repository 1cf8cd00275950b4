import { Matrix4, type Object3D, Raycaster, Vector2, Vector3 } from "three";
import type { Stage } from "./stage";

export const pixelOf = (event: MouseEvent) => new Vector2(event.clientX, event.clientY);

const CLICK = 4; // pixels; any farther is a drag of the view

/** Whether a pointer was released near enough to where it was pressed to count as a click. */
export const isClick = (pressed: Vector2, release: MouseEvent): boolean =>
  pressed.distanceTo(pixelOf(release)) < CLICK;

/** Converts between the window's pixels and points of the scene, or of a `space` within it. */
export class Lens {
  constructor(
    private readonly stage: Stage,
    private readonly space: Object3D = stage.scene,
  ) {}

  pixel(place: Vector3): Vector2 {
    const { x, y } = place.clone().applyMatrix4(this.space.matrix).project(this.camera);
    return new Vector2(((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2);
  }

  ray({ x, y }: Vector2): Raycaster {
    const caster = new Raycaster();
    const normalised = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    caster.setFromCamera(normalised, this.camera);
    caster.ray.applyMatrix4(this.space.matrix.clone().invert());
    return caster;
  }

  towardsViewer(place: Vector3): Vector3 {
    return new Vector3().setFromMatrixPosition(this.viewer).sub(place).normalize();
  }

  get right(): Vector3 {
    return new Vector3().setFromMatrixColumn(this.viewer, 0).normalize();
  }

  /** The direction out of the screen, towards the viewer. */
  get outwards(): Vector3 {
    return new Vector3().setFromMatrixColumn(this.viewer, 2).normalize();
  }

  pixelsPerMetre(place: Vector3): number {
    return this.pixel(this.right.add(place)).distanceTo(this.pixel(place));
  }

  private get viewer(): Matrix4 {
    return new Matrix4().copy(this.space.matrix).invert().multiply(this.camera.matrixWorld);
  }

  private get camera() {
    this.stage.eye.updateMatrixWorld();
    return this.stage.eye;
  }
}
