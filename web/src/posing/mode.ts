import { Group } from "three";
import type { Mode, Studio } from "../mode";
import type { TimelineRemote } from "./remote";

/** Posing the character on a timeline of keys. */
export function posingMode(_studio: Studio, _remote: TimelineRemote): Mode {
  return { name: "pose", tools: [], dock: [], overlay: new Group(), update() {} };
}
