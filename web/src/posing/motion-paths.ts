import * as THREE from "three";
import type { Connection } from "../connection";
import type { Guides } from "../generated";
import type { Character } from "../scene/character";
import type { Lens } from "../scene/lens";
import { placeWith } from "./placement";

const BALL = new THREE.IcosahedronGeometry(1, 1);
const RADII = { frame: 0.0045, key: 0.014 }; // in metres on the stage
const OVER = { transparent: true, depthTest: false, toneMapped: false };
const LINE = new THREE.LineBasicMaterial({ ...OVER, color: 0xffffff, opacity: 0.45 });
const PAINTS = {
  frame: new THREE.MeshBasicMaterial({ ...OVER, color: 0xffffff, opacity: 0.8 }),
  key: new THREE.MeshBasicMaterial({ ...OVER, color: 0xf0b45f }),
};

const REACH = 7; // pixels from a bead

export interface Bead {
  joint: number;
  frame: number;
  /** The bead's position on the stage. */
  place: THREE.Vector3;
}

/** The paths of the selected joints. Each bead is a frame, so their spacing shows the speed. */
export class MotionPaths extends THREE.Group {
  private shown: unknown[] = [];
  private drawn: Bead[] = []; // in the rig's world

  constructor(
    private readonly connection: Connection,
    private readonly character: Character,
  ) {
    super();
  }

  update(): void {
    const { guides, project } = this.connection.latest;
    const subject = [guides, project, this.character.rig];
    placeWith(this.character, this);
    if (!this.visible || subject.every((one, at) => one === this.shown[at])) return;
    this.shown = subject;
    for (const child of this.children) {
      if (child instanceof THREE.InstancedMesh) child.dispose();
      if (child instanceof THREE.Line) child.geometry.dispose();
    }
    this.clear();
    this.drawn = [];
    if (!guides || guides.rig !== this.character.rig?.id) return;
    const keys = new Set(project?.keys.map(({ frame }) => frame));
    for (const path of guides.paths) this.draw(path, keys);
  }

  /** The bead that is nearest to a pixel, if one is within reach. */
  beadAt(pixel: THREE.Vector2, lens: Lens): Bead | undefined {
    let [found, least]: [Bead | undefined, number] = [undefined, REACH];
    for (const bead of this.visible ? this.drawn : []) {
      const place = this.character.object.localToWorld(bead.place.clone());
      const gap = lens.pixel(place).distanceTo(pixel);
      if (gap < least) [found, least] = [{ ...bead, place }, gap];
    }
    return found;
  }

  private draw({ joint, frames, points }: Guides["paths"][number], keys: Set<number>): void {
    const places = points.map((point) => new THREE.Vector3(...point));
    if (places.every((place) => place.distanceTo(places[0]) * this.scale.x < RADII.key)) return;
    this.drawn.push(...places.map((place, at) => ({ joint, frame: frames[at], place })));
    const line = new THREE.Line(new THREE.BufferGeometry().setFromPoints(places), LINE);
    const keyed = places.filter((_, at) => keys.has(frames[at]));
    const parts = [line, this.beads(places, "frame"), this.beads(keyed, "key")];
    this.add(...parts.map((part, at) => Object.assign(part, { renderOrder: 2 + at })));
  }

  private beads(places: THREE.Vector3[], kind: keyof typeof RADII): THREE.InstancedMesh {
    const beads = new THREE.InstancedMesh(BALL, PAINTS[kind], places.length);
    const radius = RADII[kind] / this.scale.x;
    const matrix = new THREE.Matrix4().makeScale(radius, radius, radius);
    for (const [at, place] of places.entries()) beads.setMatrixAt(at, matrix.setPosition(place));
    return beads;
  }
}
