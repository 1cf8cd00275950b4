import type { Connection } from "../connection";
import { button, setPressed } from "../ui/dom";

/** The Life button, which switches follow-through and breathing on or off together. */
export function lifeSwitch(connection: Connection): HTMLElement {
  const isOn = () => {
    const amounts = connection.latest.project?.settings.balance_controller;
    return Boolean(amounts?.follow_through || amounts?.breathing);
  };
  const element = button(
    "Life",
    () => {
      const amount = isOn() ? 0 : 1;
      connection.set("balance_controller", { follow_through: amount, breathing: amount });
    },
    "Add follow-through to loose arms, tails and ears, and breathing when idle",
  );
  connection.on("project", () => setPressed(element, isOn()));
  return element;
}
