import type { Connection } from "../connection";
import { isRecording } from "../takes/remote";
import {
  type LayerArguments,
  type Layering,
  type LayerVerb,
  lengthOf,
  type Stack,
} from "./protocol";

const NO_STACK: Stack = { rig: null, layers: [], fps: 1 };

/** The layers' state and services. */
export class LayersRemote {
  constructor(readonly connection: Connection) {}

  get stack(): Stack {
    return this.connection.latest.project?.stack ?? NO_STACK;
  }

  /** Seconds. */
  get length(): number {
    return lengthOf(this.stack);
  }

  get recording(): boolean {
    return isRecording(this.connection);
  }

  /** For changes while the layers have the stage. */
  onChange(handle: (layering: Layering) => void): void {
    const changed = () => {
      const layering = this.connection.latest.transport?.layering;
      if (layering) handle(layering);
    };
    this.connection.on("transport", changed);
    this.connection.on("project", changed);
  }

  use(verb: LayerVerb, values: LayerArguments = {}): void {
    this.connection.send({ type: "layers", verb: `layers/${verb}`, arguments: values });
  }

  press(verb: "layers/clear" | "layers/flatten" | "undo" | "redo" | "stop"): void {
    this.connection.call(`keyframe_recorder/${verb}`);
  }
}
