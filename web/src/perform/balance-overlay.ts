import * as THREE from "three";
import type { Vec } from "../protocol";

const MOST_CORNERS = 8;
const AMBER = 0xf0b45f;

/** The support polygon, with a plumb line down to it from the centre of mass. */
export class BalanceOverlay extends THREE.Group {
  private readonly corners = new THREE.BufferAttribute(new Float32Array(3 * MOST_CORNERS), 3);
  private readonly mass = new THREE.Mesh(new THREE.OctahedronGeometry(0.026), paint(1, false));
  private readonly bob = new THREE.Mesh(new THREE.CircleGeometry(0.028, 20), paint(1, false));
  private readonly line = new THREE.Mesh(
    new THREE.BoxGeometry(0.004, 0.004, 1).translate(0, 0, 0.5),
    paint(0.55, false),
  );

  constructor() {
    super();
    const fan = Array.from({ length: MOST_CORNERS - 2 }, (_, i) => [0, i + 1, i + 2]).flat();
    const outline = new THREE.BufferGeometry().setAttribute("position", this.corners);
    const patch = new THREE.Mesh(outline.clone().setIndex(fan), paint(0.22, true));
    patch.geometry.setAttribute("position", this.corners);
    const edge = new THREE.LineLoop(outline, new THREE.LineBasicMaterial({ color: AMBER }));
    patch.frustumCulled = edge.frustumCulled = false;
    this.add(patch, edge, this.mass, this.bob, this.line);
  }

  show([mass, ...polygon]: Vec[], scale: number): void {
    for (const part of this.children) part.visible = polygon.length > 0;
    if (!polygon.length) return;
    for (let corner = 0; corner < MOST_CORNERS; corner++) {
      const [x, y] = polygon[Math.min(corner, polygon.length - 1)];
      this.corners.setXYZ(corner, x * scale, y * scale, 0.002);
    }
    this.corners.needsUpdate = true;
    const { x, y, z } = this.mass.position.fromArray(mass).multiplyScalar(scale);
    this.bob.position.set(x, y, 0.003);
    this.line.position.set(x, y, 0);
    this.line.scale.z = z;
  }
}

function paint(opacity: number, depthTest: boolean): THREE.Material {
  return new THREE.MeshBasicMaterial({ color: AMBER, transparent: true, opacity, depthTest });
}
