import type { Connection } from "../connection";
import { el, row } from "../ui/dom";

/** How the body walks by itself while both hands are on the arms. */
export function paceSliders(connection: Connection): HTMLElement {
  const [pace, turn] = ["Pace", "Turn"].map((ariaLabel) => {
    const slider = Object.assign(el("input"), { type: "range", min: -1, max: 1, step: 0.1 });
    slider.oninput = () => send();
    slider.ondblclick = () => {
      slider.valueAsNumber = 0;
      send();
    };
    return Object.assign(slider, { ariaLabel, title: "Double-click for none" });
  });
  // A turn to the left is positive, and is to the left on its slider.
  const send = () =>
    connection.send({ type: "pace", pace: pace.valueAsNumber, turn: 0 - turn.valueAsNumber });
  connection.on("controls", (controls) => {
    if (!pace.matches(":active")) pace.valueAsNumber = controls.pace;
    if (!turn.matches(":active")) turn.valueAsNumber = -controls.turn;
  });
  return el("div", "pace", row("Pace", pace), row("Turn", turn));
}
