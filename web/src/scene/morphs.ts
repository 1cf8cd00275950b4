import type { Mesh, Object3D } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import type { FaceRig } from "../generated";

export type Values = Record<string, number>;

/** Sets a model's morph targets by a face's channels, as `FaceRig.weights` does for an export. */
export class Morphs {
  /** By node: each of its primitives' morph weights, and their values at rest. */
  private readonly nodes = new Map<number, { shown: number[][]; rest: number[] }>();

  constructor(
    private readonly face: FaceRig,
    { scene, parser }: GLTF,
  ) {
    const nodeOf = (one: Object3D | null): number | undefined =>
      one ? (parser.associations.get(one)?.nodes ?? nodeOf(one.parent)) : undefined;
    scene.traverse((one) => {
      const [weights, node] = [(one as Mesh).morphTargetInfluences, nodeOf(one)];
      if (!weights || node === undefined) return;
      if (!this.nodes.has(node)) this.nodes.set(node, { shown: [], rest: [...weights] });
      this.nodes.get(node)?.shown.push(weights);
    });
  }

  show(values: Values = {}): void {
    const weights = weightsOf(this.face, values);
    for (const [node, { shown, rest }] of this.nodes)
      rest.forEach((usual, target) => {
        for (const own of shown) own[target] = weights.get(`${node} ${target}`) ?? usual;
      });
  }
}

/** The morph weights that a face's channels give, keyed by node and target. */
function weightsOf({ links, shapes }: FaceRig, values: Values): Map<string, number> {
  const [amounts, weights] = [new Map<string, number>(), new Map<string, number>()];
  for (const [channel, value] of Object.entries(values))
    for (const [shape, gain] of Object.entries(Object.hasOwn(links, channel) ? links[channel] : {}))
      amounts.set(shape, (amounts.get(shape) ?? 0) + gain * value);
  for (const [name, total] of amounts) {
    const { morphs = [], binary } = shapes[name];
    const amount = binary ? +(total >= 0.5) : Math.min(Math.max(total, 0), 1);
    for (const [node, target, gain] of morphs) {
      const key = `${node} ${target}`;
      weights.set(key, Math.min((weights.get(key) ?? 0) + gain * amount, 1));
    }
  }
  return weights;
}
