import { Group, MeshLambertMaterial, Vector3 } from "three";
import type { Studio } from "../mode";
import { dress } from "../scene/cast";
import { Character } from "../scene/character";

const APART = 1; // metres

/** The original motion on a second, see-through character: over the first, or beside it. */
export class Ghost extends Group {
  beside = false;
  private double?: Character;

  constructor(private readonly studio: Studio) {
    super();
    this.visible = false;
  }

  /** From the character, towards the viewer's left. */
  get apart(): Vector3 {
    const { azimuth } = this.studio.stage;
    return new Vector3(Math.sin(azimuth), -Math.cos(azimuth)).setLength(this.beside ? APART : 0);
  }

  update(): void {
    if (!this.visible) return;
    const { connection, character } = this.studio;
    if (!this.double) {
      this.double = new Character(mist());
      this.add(this.double.object);
      dress(this.double, connection, () => {});
    }
    this.position.addVectors(character.object.position, this.apart);
    this.double.show(connection.latest.pose?.original);
  }
}

/** Pushed back a little, so that where the two agree the character alone is seen. */
function mist(): MeshLambertMaterial {
  return new MeshLambertMaterial({
    color: 0x4f9be8,
    emissive: 0x1c4f8a,
    transparent: true,
    opacity: 0.6,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 4,
  });
}
