import { button, el, setPressed, toggle } from "../ui/dom";
import type { Ghost } from "./ghost";
import type { LineOfAction } from "./line-of-action";

/** What is drawn with the character. */
export function comparePanel(ghost: Ghost, line: LineOfAction): HTMLElement {
  const places = ["Off", "Over", "Beside"].map((place) => button(place, () => choose(place)));
  const choose = (place: string) => {
    Object.assign(ghost, { visible: place !== "Off", beside: place === "Beside" });
    for (const one of places) setPressed(one, one.textContent === place);
  };
  choose("Off");
  const original = el("div", "row", el("span", "", "Original"), el("div", "segments", ...places));
  return el("section", "panel", original, el("div", "group fill", toggle("Line of action", line)));
}
