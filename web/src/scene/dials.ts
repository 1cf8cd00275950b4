// The geometry of the stage's move and rotate handles: from pointer motion, and to SVG paths.
import { Plane, type Vector2, Vector3 } from "three";
import type { Lens } from "./lens";

export const RADIUS = 58; // of a ring, in pixels
const STEPS = 96;
const FACING = 0.45; // a ring that faces the viewer more than this is dragged in a circle

/** Gives a function from a pointer's move to a translation in the plane through `centre`. */
export function slide(lens: Lens, centre: Vector3, normal: Vector3) {
  const plane = new Plane().setFromNormalAndCoplanarPoint(normal, centre);
  const on = (pixel: Vector2) =>
    lens.ray(pixel).ray.intersectPlane(plane, new Vector3()) ?? centre.clone();
  return (from: Vector2, to: Vector2) => on(to).sub(on(from));
}

/** Gives a function from a pointer's move to an angle about `axis`, in radians. */
export function dial(lens: Lens, centre: Vector3, axis: Vector3, radius = RADIUS) {
  const [middle, viewer] = [lens.pixel(centre), lens.towardsViewer(centre)];
  const facing = viewer.dot(axis);
  if (Math.abs(facing) > FACING) {
    return (from: Vector2, to: Vector2) => {
      const [a, b] = [from.clone().sub(middle), to.clone().sub(middle)];
      return -Math.sign(facing) * Math.atan2(a.cross(b), a.dot(b));
    };
  }
  // A ring that is seen edge on rotates so that its near side follows the pointer.
  const along = new Vector3().crossVectors(axis, viewer).setLength(0.1).add(centre);
  const way = lens.pixel(along).sub(middle).normalize();
  return (from: Vector2, to: Vector2) => to.clone().sub(from).dot(way) / radius;
}

/** Unit vectors right round an axis, with the first again at the end. */
export function spokes(axis: Vector3): Vector3[] {
  const other = Math.abs(axis.x) < 0.5 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
  const first = new Vector3().crossVectors(axis, other).normalize();
  const spoke = (step: number) => first.clone().applyAxisAngle(axis, (2 * Math.PI * step) / STEPS);
  return Array.from({ length: STEPS + 1 }, (_, step) => spoke(step));
}

/** The pixels of a ring about an axis. */
export function circle(lens: Lens, centre: Vector3, axis: Vector3): Vector2[] {
  const radius = RADIUS / lens.pixelsPerMetre(centre);
  return spokes(axis).map((spoke) => lens.pixel(spoke.multiplyScalar(radius).add(centre)));
}

/** Sets an SVG path to a line through these pixels, with a gap for each missing one. */
export function draw(path: SVGElement, points: (Vector2 | undefined)[]): void {
  const steps = points.map((point, at) =>
    point ? `${points[at - 1] ? "L" : "M"}${point.x.toFixed(1)} ${point.y.toFixed(1)}` : "",
  );
  if (path.getAttribute("d") !== steps.join("")) path.setAttribute("d", steps.join(""));
}

/** Moves an element to a pixel of the window. */
export function put(element: HTMLElement, { x, y }: Vector2): void {
  element.style.transform = `translate(${x.toFixed(1)}px, ${y.toFixed(1)}px)`;
}
