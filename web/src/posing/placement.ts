import type { Object3D } from "three";
import type { Character } from "../scene/character";

/** Gives an object the character's transform, so that its children are in the rig's world. */
export function placeWith({ object }: Character, other: Object3D): void {
  other.position.copy(object.position);
  other.quaternion.copy(object.quaternion);
  other.scale.copy(object.scale);
}
