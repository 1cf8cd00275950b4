import { Vector3 } from "three";
import type { Studio } from "../mode";
import { button, byId, setPressed } from "./dom";

const VIEWS = { Front: 0, Side: Math.PI / 2, Back: Math.PI };

/** The camera's presets. Every move of the camera is told to the graph, whose mapping follows. */
export function bindViews({ connection, stage, character }: Studio): void {
  const presets = Object.entries(VIEWS).map(([name, azimuth]) => ({
    azimuth,
    element: button(name, () => stage.lookFrom(azimuth)),
  }));
  byId("views").append(...presets.map(({ element }) => element));

  const announce = () => {
    for (const { azimuth, element } of presets) {
      setPressed(element, Math.cos(Math.abs(stage.azimuth) - azimuth) > Math.SQRT1_2);
    }
    connection.send({
      type: "camera",
      position: character.object.worldToLocal(stage.camera.position.clone()).toArray(),
      forward: stage.camera.getWorldDirection(new Vector3()).toArray(),
    });
  };
  stage.controls.addEventListener("change", announce);
  connection.on("rig", announce);
}
