// How a pointer moves and turns a thing on the stage, and the rings that it does so by.
import { Plane, type Vector2, Vector3 } from "three";
import type { Lens } from "./lens";

export const RADIUS = 58; // of a ring, in pixels
const STEPS = 64;
const FACING = 0.45; // a ring that faces the viewer more than this is turned by circling it

/** The translation that a move of the pointer gives, in the plane through `centre` with that normal. */
export function slide(lens: Lens, centre: Vector3, normal: Vector3) {
  const plane = new Plane().setFromNormalAndCoplanarPoint(normal, centre);
  const on = (pixel: Vector2) =>
    lens.ray(pixel).ray.intersectPlane(plane, new Vector3()) ?? centre.clone();
  return (from: Vector2, to: Vector2) => on(to).sub(on(from));
}

/** The rotation that a move of the pointer gives. */
export function dial(lens: Lens, centre: Vector3, axis: Vector3) {
  const [middle, viewer] = [lens.pixel(centre), lens.towardsViewer(centre)];
  const facing = viewer.dot(axis);
  if (Math.abs(facing) > FACING) {
    return (from: Vector2, to: Vector2) => {
      const [a, b] = [from.clone().sub(middle), to.clone().sub(middle)];
      return -Math.sign(facing) * Math.atan2(a.cross(b), a.dot(b));
    };
  }
  // Seen edge on, its near side goes with the pointer.
  const along = new Vector3().crossVectors(axis, viewer).setLength(0.1).add(centre);
  const way = lens.pixel(along).sub(middle).normalize();
  return (from: Vector2, to: Vector2) => to.clone().sub(from).dot(way) / RADIUS;
}

/** About one of the world's axes. */
export function circle(lens: Lens, centre: Vector3, axis: Vector3): Vector2[] {
  const spoke = new Vector3(axis.z, axis.x, axis.y).setLength(RADIUS / lens.pixelsPerMetre(centre));
  const at = (step: number) => spoke.clone().applyAxisAngle(axis, (2 * Math.PI * step) / STEPS);
  return Array.from({ length: STEPS + 1 }, (_, step) => lens.pixel(at(step).add(centre)));
}

/** A line through these pixels, broken where there is none. */
export function draw(path: SVGElement, points: (Vector2 | undefined)[]): void {
  const steps = points.map((point, at) =>
    point ? `${points[at - 1] ? "L" : "M"}${point.x.toFixed(1)} ${point.y.toFixed(1)}` : "",
  );
  if (path.getAttribute("d") !== steps.join("")) path.setAttribute("d", steps.join(""));
}

export function put(element: HTMLElement, { x, y }: Vector2): void {
  element.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
}
