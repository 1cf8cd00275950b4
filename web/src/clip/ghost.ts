import { Group, Vector3 } from "three";
import type { Studio } from "../mode";
import { Character } from "../scene/character";
import { followRig } from "../scene/follow-rig";
import { ghostMaterial } from "../scene/ghost-material";

const APART = 1; // metres

/** The original motion on a second, see-through character: over the first, or beside it. */
export class Ghost extends Group {
  beside = false;
  private double?: Character;

  constructor(private readonly studio: Studio) {
    super();
    this.visible = false;
  }

  /** The ghost's offset from the character, towards the viewer's left. */
  get apart(): Vector3 {
    const { azimuth } = this.studio.stage;
    return new Vector3(Math.sin(azimuth), -Math.cos(azimuth)).setLength(this.beside ? APART : 0);
  }

  update(): void {
    if (!this.visible) return;
    const { connection, character } = this.studio;
    if (!this.double) {
      this.double = new Character(ghostMaterial(0x4f9be8, 0x1c4f8a, 0.6));
      this.add(this.double.object);
      followRig(this.double, connection);
    }
    this.position.addVectors(character.object.position, this.apart);
    this.double.show(connection.latest.pose?.original);
  }
}
