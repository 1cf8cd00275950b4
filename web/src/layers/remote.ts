import type { Connection } from "../connection";
import type { Layering, Services, Stack } from "../generated";
import type { Verb } from "../protocol";
import { isRecording } from "../takes/remote";
import { lengthOf } from "./protocol";

const LAYERS = "keyframe_recorder/layers";
const NO_STACK: Stack = { rig: null, layers: [], fps: 1, begins: 0 };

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

  use<V extends Verb<typeof LAYERS>>(verb: V, values?: Services[`${typeof LAYERS}/${V}`]): void {
    this.connection.call(`${LAYERS}/${verb}`, values);
  }

  press(verb: "layers/clear" | "layers/flatten" | "undo" | "redo" | "stop"): void {
    this.connection.call(`keyframe_recorder/${verb}`);
  }
}
