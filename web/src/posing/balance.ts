import { Group, type Material, type Mesh, type MeshBasicMaterial } from "three";
import { latest } from "../editor";
import { BalanceOverlay } from "../perform/balance-overlay";
import type { Character } from "../scene/character";

const [STEADY, FALLING] = [0x56d18b, 0xff6257];

/** Shows the centre of mass over the support polygon: green in balance, and red out of it. */
export class PoseBalance extends Group {
  private readonly overlay = new BalanceOverlay();

  constructor(private readonly character: Character) {
    super();
    this.add(this.overlay).visible = false;
  }

  get words(): string {
    const outside = (this.visible && latest.timeline?.balance?.outside) || 0;
    return outside ? `Off balance by ${Math.ceil(100 * outside)} cm` : "";
  }

  update(): void {
    const [balance, { object }] = [latest.timeline?.balance, this.character];
    this.position.copy(object.position);
    this.quaternion.copy(object.quaternion);
    this.overlay.show(balance ? [balance.centre, ...balance.support] : [], object.scale.x);
    for (const part of this.overlay.children as Mesh<never, Material>[])
      (part.material as MeshBasicMaterial).color.set(balance?.outside ? FALLING : STEADY);
  }
}
