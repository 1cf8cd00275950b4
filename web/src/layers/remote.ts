import type { Connection } from "../connection";
import type { LayerArguments, Layering, LayerVerb, Stack } from "./protocol";

const NO_STACK: Stack = { rig: null, layers: [], fps: 1 };

/** The layers' state and services. */
export class LayersRemote {
  constructor(readonly connection: Connection) {}

  get stack(): Stack {
    return this.connection.latest.project?.stack ?? NO_STACK;
  }

  /** Seconds. */
  get length(): number {
    return Math.max(0, ...this.stack.layers.map(({ last }) => last)) / this.stack.fps;
  }

  get recording(): boolean {
    return /counting|recording/.test(this.connection.latest.transport?.state ?? "");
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

  press(verb: "layers/open" | "layers/clear" | "layers/flatten" | "undo" | "redo" | "stop"): void {
    this.connection.send({ type: "call", service: `keyframe_recorder/${verb}` });
  }
}
