import type { Connection } from "../connection";
import { button, setPressed } from "../ui/dom";

/** Follow-through and breathing, on or off together. */
export function lifeSwitch(connection: Connection): HTMLElement {
  const isOn = () => {
    const amounts = connection.latest.project?.settings.balance_controller;
    return Boolean(amounts?.follow_through || amounts?.breathing);
  };
  const element = button(
    "Life",
    () => connection.send({ type: "life", on: !isOn() }),
    "Loose arms, tails and ears swing on, and it breathes when idle",
  );
  connection.on("project", () => setPressed(element, isOn()));
  return element;
}
