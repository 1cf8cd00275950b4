import { type Color, Line3, type Vector2, Vector3 } from "three";
import type { Character } from "../scene/character";
import type { Lens } from "../scene/lens";
import { Parts } from "./parts";
import { Surface } from "./surface";

const NEAR_ENOUGH = 14; // pixels from a bone, for a ray that meets no surface

// A mesh has one set of tints, so every `Figure` of a character shares one `Surface`.
const surfaces = new WeakMap<object, Surface>();

export interface Spot {
  joint: number;
  /** The point that was hit, on the stage. */
  point: Vector3;
}

/** Picks and highlights the parts of the character on the stage. */
export class Figure {
  /** Whether a finger, a toe or a tail is a part by itself. */
  smallParts = false;
  private model?: { parts: Parts; surface: Surface };

  constructor(
    readonly character: Character,
    readonly lens: Lens,
  ) {}

  get parts(): Parts | undefined {
    const { rig } = this.character;
    if (rig && rig !== this.model?.parts.rig) {
      const surface = surfaces.get(rig) ?? new Surface(this.character);
      surfaces.set(rig, surface);
      this.model = { parts: new Parts(rig, this.character), surface };
    }
    return this.model?.parts;
  }

  place(joint: number): Vector3 {
    return this.character.place(joint) ?? new Vector3();
  }

  spotAt(pixel: Vector2): Spot | undefined {
    const { parts } = this;
    if (!parts) return undefined;
    const spot =
      this.model?.surface.hit(this.lens.ray(pixel), parts.all) ?? this.near(pixel, parts);
    return (
      spot && { joint: this.smallParts ? spot.joint : parts.main(spot.joint), point: spot.point }
    );
  }

  /** Tints these joints. Small parts take their main part's colour, unless `smallParts` is on. */
  tint(colours: Map<number, Color>): void {
    const { parts } = this;
    const colourOf = (joint: number) =>
      colours.get(joint) ??
      (parts && !this.smallParts ? colours.get(parts.main(joint)) : undefined);
    this.model?.surface.tint(this.character.joints.map((_, joint) => colourOf(joint)));
  }

  private near(pixel: Vector2, parts: Parts): Spot | undefined {
    const flat = ({ x, y }: Vector2) => new Vector3(x, y, 0);
    let [nearest, least]: [Spot | undefined, number] = [undefined, NEAR_ENOUGH];
    for (const child of parts.all) {
      const joint = parts.rig.joints[child].parent;
      if (!parts.all.has(joint)) continue;
      const [from, to] = [this.place(joint), this.place(child)];
      const bone = new Line3(flat(this.lens.pixel(from)), flat(this.lens.pixel(to)));
      const fraction = bone.closestPointToPointParameter(flat(pixel), true) || 0;
      const distance = bone.at(fraction, new Vector3()).distanceTo(flat(pixel));
      if (distance < least)
        [nearest, least] = [{ joint, point: from.lerp(to, fraction) }, distance];
    }
    return nearest;
  }
}
