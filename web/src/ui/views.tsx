// The buttons and keys that set where the stage is seen from.

import { signal } from "@preact/signals";
import { Vector3 } from "three";
import { actors, connection, posing, showing } from "../editor";
import { floorPlacement } from "../perform/follow-camera";
import { wrapAngle } from "../scene/angles";
import { cast, character, stage } from "../studio";
import { Button } from "./controls";
import { addShortcuts } from "./shortcuts";

const VIEWS = { Front: 0, Side: Math.PI / 2, Back: Math.PI };
const STEP = Math.PI / 12;
const TURN_CHECK_MS = 600;
const STEADY = 0.2; // radians

const side = signal("");
const heading = () =>
  document.body.dataset.mode === "perform" ? floorPlacement(character).heading : 0;
const look = (azimuth: number, rise?: number) => () => {
  cast.through.value = undefined;
  stage.lookFrom(heading() + azimuth, rise);
};

/**
 * Binds the view's keys, and tells the graph of each new view, which the hands' mapping follows.
 */
export function bindViews(): void {
  let [announced, checked] = [0, 0];
  const announce = () => {
    announced = heading();
    const seenFrom = Math.abs(wrapAngle(stage.azimuth - announced));
    const nearest = Object.entries(VIEWS).find(
      ([, one]) => Math.cos(seenFrom - one) > Math.SQRT1_2,
    );
    side.value = nearest?.[0] ?? "";
    connection.send({
      type: "camera",
      position: character.object.worldToLocal(stage.camera.position.clone()).toArray(),
      forward: stage.camera.getWorldDirection(new Vector3()).toArray(),
    });
  };
  stage.controls.addEventListener("change", announce);
  connection.on("rig", announce);
  // A puppet that turns round shows another side. Wait until it stops, or the hands would swap jobs
  // in the middle of the turn.
  setInterval(() => {
    const [before, now] = [checked, heading()];
    checked = now;
    const isSteady = Math.abs(wrapAngle(now - before)) < STEADY;
    if (isSteady && Math.abs(wrapAngle(now - announced)) > STEADY) announce();
  }, TURN_CHECK_MS);

  addShortcuts("View", () => posing.value || showing.value !== "live", [
    [["1", "3", "7"], "Front, side, top", look(0), look(Math.PI / 2), look(0, 50)],
    [["4", "6"], "Orbit left, right", () => stage.orbit(-STEP), () => stage.orbit(STEP)],
    [["9"], "View from the other side", () => stage.orbit(Math.PI)],
    [["0"], "Look through the camera", () => cast.toggleCamera()],
  ]);
}

export const ViewButtons = () => (
  <>
    {Object.entries(VIEWS).map(([name, azimuth]) => (
      <Button key={name} on={side.value === name && !cast.through.value} act={look(azimuth)}>
        {name}
      </Button>
    ))}
    {actors.value.some(({ kind }) => kind === "camera") && (
      <Button
        icon="camera"
        label="Look through the camera"
        on={!!cast.through.value}
        act={() => cast.toggleCamera()}
      />
    )}
  </>
);
