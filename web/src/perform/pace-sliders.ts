import type { Connection } from "../connection";
import { el, row } from "../ui/dom";
import { slider } from "../ui/fields";

/** The sliders that make the body walk by itself while both hands control the arms. */
export function paceSliders(connection: Connection): HTMLElement {
  const [pace, turn] = ["Pace", "Turn"].map((label) => {
    const one = slider(label, [-1, 1, 0.1], () => send());
    one.element.title = "Double-click to reset it";
    one.element.ondblclick = () => {
      one.element.valueAsNumber = 0;
      send();
    };
    return one;
  });
  // A turn to the left is positive, and is to the left on its slider.
  const send = () =>
    connection.set("puppet_mapper", {
      pace: pace.element.valueAsNumber,
      turn: 0 - turn.element.valueAsNumber,
    });
  connection.on("controls", (controls) => {
    pace.show(controls.pace);
    turn.show(-controls.turn);
  });
  return el("div", "pace", row("Pace", pace.element), row("Turn", turn.element));
}
