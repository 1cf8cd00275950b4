import type { Object3D } from "three";
import type { Connection } from "./connection";
import type { Character } from "./scene/character";
import type { Stage } from "./scene/stage";

/** What every mode shares: one connection, one stage and one character. */
export interface Studio {
  connection: Connection;
  stage: Stage;
  character: Character;
}

/** A way of working in the studio. It brings its own panels and its own marks on the stage. */
export interface Mode {
  tools: HTMLElement[];
  dock: HTMLElement[];
  overlay: Object3D;
  update(seconds: number): void;
}
