import * as THREE from "three";
import type { Character } from "../scene/character";

const SEGMENTS = 32;
const COLOURS = [0x58a6ff, 0xff6257, 0x56d18b]; // to the left foot, to the right, and the arms

/** Two Bézier curves from the head to the feet, and one through the arms. */
export class LineOfAction extends THREE.Group {
  /** Each joint's weight, by curve and control point. */
  weights: number[][][] = [];
  private readonly strokes = COLOURS.map(stroke);

  constructor(private readonly character: Character) {
    super();
    this.visible = false;
    this.add(...this.strokes);
  }

  update(): void {
    if (!this.visible) return;
    const [matrix, up] = [new THREE.Matrix4(), new THREE.Vector3(0, 1, 0)];
    this.weights.forEach((controls, line) => {
      const curve = new THREE.CubicBezierCurve3(...controls.map((one) => this.blend(one)));
      const points = curve.getPoints(SEGMENTS);
      for (let part = 0; part < SEGMENTS; part++) {
        const along = points[part + 1].clone().sub(points[part]);
        const width = 0.35 + 0.65 * Math.sin((Math.PI * (part + 0.5)) / SEGMENTS); // as a brush's
        const scale = new THREE.Vector3(width, along.length(), width);
        const rotation = new THREE.Quaternion().setFromUnitVectors(up, along.normalize());
        this.strokes[line].setMatrixAt(part, matrix.compose(points[part], rotation, scale));
      }
      this.strokes[line].instanceMatrix.needsUpdate = true;
    });
  }

  private blend(weights: number[]): THREE.Vector3 {
    const point = new THREE.Vector3();
    weights.forEach((weight, joint) => {
      const place = weight ? this.character.place(joint) : undefined;
      if (place) point.addScaledVector(place, weight);
    });
    return point;
  }
}

function stroke(color: number): THREE.InstancedMesh {
  const piece = new THREE.CylinderGeometry(0.013, 0.013, 1.06, 8, 1, true).translate(0, 0.5, 0);
  const paint = new THREE.MeshBasicMaterial({ color, transparent: true, depthTest: false });
  const mesh = new THREE.InstancedMesh(piece, paint, SEGMENTS);
  return Object.assign(mesh, { frustumCulled: false, renderOrder: 2 });
}
