import { Vector3 } from "three";
import type { Studio } from "../mode";
import { whereabouts, wrapped } from "../perform/escort";
import { button, byId, setPressed } from "./dom";

const VIEWS = { Front: 0, Side: Math.PI / 2, Back: Math.PI };
const TURN_CHECK_MS = 600;
const STEADY = 0.2; // radians

/** The camera's presets. Every move of the camera is told to the graph, whose mapping follows. */
export function bindViews({ connection, stage, character }: Studio): void {
  const heading = () =>
    document.body.dataset.mode === "perform" ? whereabouts(character).heading : 0;
  const presets = Object.entries(VIEWS).map(([name, azimuth]) => ({
    azimuth,
    element: button(name, () => stage.lookFrom(heading() + azimuth)),
  }));
  byId("views").append(...presets.map(({ element }) => element));

  let [announced, checked] = [0, 0];
  const announce = () => {
    announced = heading();
    const seenFrom = Math.abs(wrapped(stage.azimuth - announced));
    for (const { azimuth, element } of presets) {
      setPressed(element, Math.cos(seenFrom - azimuth) > Math.SQRT1_2);
    }
    connection.send({
      type: "camera",
      position: character.object.worldToLocal(stage.camera.position.clone()).toArray(),
      forward: stage.camera.getWorldDirection(new Vector3()).toArray(),
    });
  };
  stage.controls.addEventListener("change", announce);
  connection.on("rig", announce);
  // A puppet that has turned round shows another side. The hands keep their jobs until it is done.
  setInterval(() => {
    const [before, now] = [checked, heading()];
    checked = now;
    const isSteady = Math.abs(wrapped(now - before)) < STEADY;
    if (isSteady && Math.abs(wrapped(now - announced)) > STEADY) announce();
  }, TURN_CHECK_MS);
}
