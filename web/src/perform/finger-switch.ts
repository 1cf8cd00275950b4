import type { Connection } from "../connection";
import { el, row } from "../ui/dom";
import { type Segment, segments } from "../ui/switches";

const CHOICES: Segment<string>[] = [
  ["body", "Relaxed", "Your hands move the body, and its fingers stay relaxed"],
  ["both", "Follow", "The character's fingers follow yours too"],
  ["fingers", "Only", "Only the fingers follow, and the body stands still"],
];

/** Whether the character's own fingers follow the performer's. */
export function fingerSwitch(connection: Connection): HTMLElement {
  const { element, buttons, show } = segments(CHOICES, (moved) =>
    connection.set("puppet_mapper", { fingers: moved !== "body", move_body: moved !== "fingers" }),
  );
  connection.on("controls", ({ scheme, move_fingers, move_body }) => {
    const always = scheme === "arms";
    buttons[0].disabled = always;
    if (move_fingers || always) show(move_body ? "both" : "fingers");
    else show(move_body ? "body" : undefined);
  });
  return el("section", "panel", row("Fingers", element));
}
