import type { Object3D } from "three";
import type { Connection } from "./connection";
import type { Character } from "./scene/character";
import type { Stage } from "./scene/stage";
import { arrange } from "./ui/children";
import { byId } from "./ui/dom";

/** What every mode shares: one connection, one stage and one character. */
export interface Studio {
  connection: Connection;
  stage: Stage;
  character: Character;
}

/** A way of working in the studio. It brings its own panels and its own marks on the stage. */
export interface Mode {
  name: string;
  /** The panels of the left column. */
  tools: HTMLElement[];
  /** The panels at the bottom of the right column. */
  dock: HTMLElement[];
  /** What it draws on the stage. */
  overlay: Object3D;
  update(seconds: number): void;
  enter?(): void;
  leave?(): void;
}

/** Shows one mode at a time. */
export class Modes {
  constructor(
    private readonly stage: Stage,
    public present: Mode,
  ) {
    this.enter();
    const footer = byId("footer");
    new ResizeObserver(() => {
      stage.makeRoom(footer.offsetHeight);
    }).observe(footer);
  }

  use(mode: Mode): void {
    if (mode === this.present) return;
    this.present.overlay.removeFromParent();
    this.present.leave?.();
    this.present = mode;
    this.enter();
  }

  private enter(): void {
    const { name, tools, dock, overlay } = this.present;
    document.body.dataset.mode = name;
    arrange(byId("tools"), tools);
    arrange(byId("dock"), dock);
    this.stage.aids.add(overlay);
    this.present.enter?.();
  }
}
