import type { Connection } from "../connection";
import { button, el, row, setPressed } from "../ui/dom";

const CHOICES = [
  ["Relaxed", false, true, "Your hands work the body"],
  ["Follow", true, true, "The character's fingers follow yours too"],
  ["Only", true, false, "Only the fingers follow, and the body stands"],
] as const;

/** Whether the character's own fingers follow the performer's. */
export function fingerSwitch(connection: Connection): HTMLElement {
  const buttons = CHOICES.map(([label, fingers, move_body, title]) => {
    const choice = button(
      label,
      () => connection.send({ type: "fingers", fingers, move_body }),
      title,
    );
    connection.on("controls", (now) => {
      const always = now.scheme === "arms";
      choice.disabled = always && !fingers;
      setPressed(choice, (now.move_fingers || always) === fingers && now.move_body === move_body);
    });
    return choice;
  });
  return el("section", "panel", row("Fingers", el("div", "segments", ...buttons)));
}
