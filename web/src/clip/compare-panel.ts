import { el, row } from "../ui/dom";
import { type Segment, tabSegments, toggle } from "../ui/switches";
import type { Ghost } from "./ghost";
import type { LineOfAction } from "./line-of-action";

/** What is drawn with the character. */
export function comparePanel(ghost: Ghost, line: LineOfAction): HTMLElement {
  const places = ["Off", "Over", "Beside"].map((place): Segment<string> => [place, place]);
  const original = row(
    "Original",
    tabSegments(places, "Off", (place) =>
      Object.assign(ghost, { visible: place !== "Off", beside: place === "Beside" }),
    ),
  );
  return el(
    "section",
    "panel",
    original,
    el("div", "group fill", toggle(line, "visible", "Line of action")),
  );
}
