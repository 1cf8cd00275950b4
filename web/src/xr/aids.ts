import { Group, type Object3D } from "three";
import type { Studio } from "../mode";
import { onionDepth } from "../posing/onion-skins";
import { placeWith } from "../posing/placement";
import { PointerModel, Pointers } from "../posing/pointers";
import { SIDES } from "../protocol";
import type { Action } from "./poke-button";

const MARKER = 0.014; // real metres

/** The desktop's onion skins and grab markers, borrowed for as long as the headset is on. */
export class Aids extends Group {
  private readonly markers = SIDES.map((side) => new PointerModel(side));
  private readonly pointers: Pointers;
  private deskDepth = 0;

  constructor(
    private readonly studio: Studio,
    { children }: Object3D,
  ) {
    super();
    this.pointers = children.find((one) => one instanceof Pointers) as Pointers;
    this.add(...this.markers);
  }

  get onionSkin(): Action {
    const act = () => (onionDepth.value = onionDepth.value ? 0 : this.deskDepth || 1);
    return { label: "Onion skin", icon: "onion", act, on: onionDepth.value > 0 };
  }

  borrow(): void {
    this.deskDepth = onionDepth.value;
    this.pointers.visible = false;
  }

  giveBack(): void {
    onionDepth.value = this.deskDepth;
    this.pointers.visible = true;
  }

  /**
   * Shows the grab markers. The graph's copy of a hand lags, so the hand itself is drawn only where
   * a fixed sensor has enlarged it.
   */
  update(roomScale: number): void {
    const enlarged = this.studio.connection.latest.sensor?.place;
    placeWith(this.studio.character, this);
    for (const marker of this.markers) {
      const hand = this.pointers.hands.find(({ side }) => side === marker.side);
      marker.visible = !!hand && (!!enlarged || hand.spot !== null);
      const radius = (MARKER * roomScale) / this.scale.x;
      if (hand) marker.show(enlarged ? hand : { ...hand, joints: [] }, radius);
    }
  }
}
