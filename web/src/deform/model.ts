import * as THREE from "three";
import { connection } from "../editor";
import type { Shown } from "../generated";
import { fetchOk } from "../http";
import { toast } from "../ui/toast";
import { reasonOf } from "../ui/words";
import { CLAY, colourIn, unpackMarks } from "./paint";
import { deformer, deformation as kept } from "./state";

const MOST_DOTS = 6000;
const SURFACE = { roughness: 0.6, side: THREE.DoubleSide };
const PAINTED = new THREE.MeshStandardMaterial({ ...SURFACE, vertexColors: true });
const BARE = new THREE.MeshStandardMaterial({ ...SURFACE, color: CLAY });

/** The mesh and its target's dots. It fetches a shape only when there is a newer one. */
export class MeshModel extends THREE.Group {
  /** Six numbers a vertex: its position, then its normal. */
  shape = new Float32Array();
  marks: Int8Array = new Int8Array();
  private readonly surface = new THREE.Mesh(new THREE.BufferGeometry(), PAINTED);
  private readonly dots = new THREE.Points(
    new THREE.BufferGeometry(),
    new THREE.PointsMaterial({ color: 0xffe14d, size: 0.035, toneMapped: false }),
  );
  private buffer?: THREE.InterleavedBuffer;
  private had?: Shown;
  private packed?: string;
  private assumed = false;
  private busy = false;

  constructor() {
    super();
    this.surface.castShadow = true;
    this.surface.frustumCulled = this.dots.frustumCulled = false;
    this.add(this.surface, this.dots);
    connection.on("deformation", () => {
      if (this.assumed) [this.packed, this.assumed] = [undefined, false];
    });
  }

  get count(): number {
    return this.shape.length / 6;
  }

  async update(): Promise<void> {
    const { shown } = deformer.value;
    this.visible = !!shown && shown.mesh === this.had?.mesh;
    if (!shown || this.busy) return;
    this.busy = true;
    try {
      await this.show(shown);
    } catch (error) {
      if (deformer.value.shown?.mesh === shown.mesh)
        toast(`The mesh cannot be shown: ${reasonOf(error)}`);
      await new Promise((done) => setTimeout(done, 1000));
    }
    this.busy = false;
  }

  /** Hides the paint and the target, for a video. */
  showPlain(plain: boolean): void {
    this.surface.material = plain ? BARE : PAINTED;
    this.dots.visible = !plain && Boolean(this.had?.target);
  }

  /** Shows these marks ahead of the graph's answer, which replaces them. */
  assume(marks: Int8Array): void {
    [this.marks, this.assumed] = [marks, true];
  }

  showMarks(marks: Int8Array): void {
    const colours = this.surface.geometry.getAttribute("color");
    if (marks.length !== 3 * this.count) return;
    colourIn(marks, colours.array as Float32Array);
    colours.needsUpdate = true;
  }

  async show(shown: Shown): Promise<void> {
    const same = this.had?.mesh === shown.mesh && this.had.folder === shown.folder;
    const had = same ? this.had : undefined;
    if (!had) this.begin(shown.vertices, new Uint32Array(await this.part("triangles", shown)));
    if (had?.shape !== shown.shape) {
      this.shape.set(new Float32Array(await this.part("shape", shown)));
      if (this.buffer) this.buffer.needsUpdate = true;
    }
    if (shown.target && had?.target !== shown.target) {
      this.showTarget(new Float32Array(await this.part("target", shown)));
    }
    const deformation = kept.value;
    if (deformation?.mesh.digest === shown.mesh && deformation.marks !== this.packed) {
      this.packed = deformation.marks;
      this.marks = await unpackMarks(deformation.marks, shown.vertices);
      this.showMarks(this.marks);
    }
    this.had = shown;
    document.body.dataset.mesh =
      deformation?.mesh.digest === shown.mesh ? deformation.mesh.name : "";
  }

  private begin(count: number, triangles: Uint32Array): void {
    [this.shape, this.marks] = [new Float32Array(6 * count), new Int8Array(3 * count)];
    this.buffer = new THREE.InterleavedBuffer(this.shape, 6).setUsage(THREE.DynamicDrawUsage);
    this.had = this.packed = undefined;
    this.surface.geometry.dispose();
    this.surface.geometry = new THREE.BufferGeometry()
      .setIndex(new THREE.BufferAttribute(triangles, 1))
      .setAttribute("position", new THREE.InterleavedBufferAttribute(this.buffer, 3, 0))
      .setAttribute("normal", new THREE.InterleavedBufferAttribute(this.buffer, 3, 3))
      .setAttribute("color", new THREE.BufferAttribute(new Float32Array(3 * count), 3));
    // It is never culled, so three.js need not measure it.
    this.surface.geometry.boundingSphere = new THREE.Sphere();
    this.showMarks(this.marks);
  }

  private showTarget(places: Float32Array): void {
    const stride = Math.ceil(this.count / MOST_DOTS);
    const few = places.filter((_, at) => Math.floor(at / 3) % stride === 0);
    this.dots.geometry.dispose();
    this.dots.geometry = new THREE.BufferGeometry();
    this.dots.geometry.setAttribute("position", new THREE.BufferAttribute(few, 3));
  }

  private async part(name: string, { mesh }: Shown): Promise<ArrayBuffer> {
    const address = connection.route(`/mesh/${name}`, { mesh });
    return (await fetchOk(address, { cache: "no-store" })).arrayBuffer();
  }
}

export const meshModel = new MeshModel();
