import * as THREE from "three";
import type { Connection } from "../connection";
import type { Pointer } from "../generated";
import { SIDES, type Side, TIPS } from "../protocol";
import type { Character } from "../scene/character";
import { COLOURS } from "../scene/colours";
import { placeWith } from "./placement";

const JOINTS = 26;
const [WRIST, KNUCKLE] = [1, 12];
const MARKER = 0.06; // the grab marker's radius, in metres on the stage
const UP = new THREE.Vector3(0, 1, 0);
const BALL = new THREE.SphereGeometry(1, 16, 10);
const ROD = new THREE.CylinderGeometry(0.7, 0.7, 1, 8, 1, true).translate(0, 0.5, 0);

/** The tracked hands on the stage, with their grab markers: red for the right, blue for the left. */
export class Pointers extends THREE.Group {
  private readonly models = SIDES.map((side) => new PointerModel(side));

  constructor(
    private readonly connection: Connection,
    private readonly character: Character,
  ) {
    super();
    this.add(...this.models);
  }

  get hands(): Pointer[] {
    const { pointers } = this.connection.latest;
    const current = this.connection.open && pointers?.rig === this.character.rig?.id;
    return (current && pointers?.hands) || [];
  }

  update(): void {
    placeWith(this.character, this);
    for (const model of this.models) {
      const hand = this.hands.find(({ side }) => side === model.side);
      model.visible = hand !== undefined;
      if (hand) model.show(hand, MARKER / this.scale.x);
    }
  }
}

export class PointerModel extends THREE.Group {
  private readonly skin: THREE.MeshStandardMaterial;
  private readonly balls: THREE.InstancedMesh;
  private readonly rods: THREE.InstancedMesh;
  private readonly tip: ReturnType<typeof bubble>;
  private readonly marker: ReturnType<typeof bubble>;

  constructor(readonly side: Side) {
    super();
    const color = COLOURS[side];
    this.skin = new THREE.MeshStandardMaterial({ color, roughness: 0.5, transparent: true });
    this.balls = new THREE.InstancedMesh(BALL, this.skin, JOINTS);
    this.rods = new THREE.InstancedMesh(ROD, this.skin, JOINTS);
    this.balls.frustumCulled = this.rods.frustumCulled = false;
    [this.tip, this.marker] = [bubble(new THREE.Color("white")), bubble(color)];
    this.add(this.balls, this.rods, this.marker, this.tip);
  }

  /** Shows a tracked hand. Its marker grows as the fingers close, up to `radius` when they hold. */
  show({ joints, point, spot, closed, holding, lost }: Pointer, radius: number): void {
    const places = joints.map((joint) => joint && new THREE.Vector3(...joint));
    const [wrist, knuckle] = [places[WRIST], places[KNUCKLE]];
    const girth = wrist && knuckle ? 0.07 * wrist.distanceTo(knuckle) : 0.25 * radius;
    const [matrix, scale] = [new THREE.Matrix4(), new THREE.Vector3()];
    this.balls.count = this.rods.count = 0;
    let previous = wrist ?? places[0];
    places.forEach((place, joint) => {
      if (place) {
        matrix.makeScale(girth, girth, girth).setPosition(place);
        this.balls.setMatrixAt(this.balls.count++, matrix);
      }
      if (place && previous && joint > WRIST) {
        const along = place.clone().sub(previous);
        scale.set(girth, along.length(), girth);
        const rotation = new THREE.Quaternion().setFromUnitVectors(UP, along.normalize());
        this.rods.setMatrixAt(this.rods.count++, matrix.compose(previous, rotation, scale));
      }
      if (joint > WRIST)
        previous = TIPS.includes(joint) ? (wrist ?? places[0]) : (place ?? previous);
    });
    this.balls.instanceMatrix.needsUpdate = this.rods.instanceMatrix.needsUpdate = true;
    this.skin.opacity = lost ? 0.25 : 0.85;
    this.tip.position.fromArray(point);
    this.tip.scale.setScalar(0.16 * radius);
    this.marker.visible = spot !== null;
    this.marker.position.fromArray(spot ?? point);
    this.marker.scale.setScalar(radius * (holding ? 1 : 0.4 + 0.3 * closed));
    this.marker.material.opacity = holding ? 0.7 : 0.45;
  }
}

function bubble(color: THREE.Color) {
  const over = { transparent: true, depthTest: false, toneMapped: false };
  const ball = new THREE.Mesh(BALL, new THREE.MeshBasicMaterial({ color, ...over }));
  return Object.assign(ball, { renderOrder: 5 });
}
