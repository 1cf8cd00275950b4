import { el, row } from "./dom";
import { toggle } from "./switches";

/** Of an exported animation, among those that its model has already. */
export interface Naming {
  name: string;
  only: boolean;
}

/** A row for an export panel, and what it is set to. */
export function namingRow(): { element: HTMLElement; naming: Naming } {
  const naming = { name: "", only: false };
  const field = Object.assign(el("input", "animation-name"), {
    type: "text",
    ariaLabel: "Animation's name",
    placeholder: "Automatic",
    title: "It replaces any animation of the model that has this name",
    maxLength: 200,
  });
  field.oninput = () => Object.assign(naming, { name: field.value.trim() });
  field.onkeydown = ({ key }) => {
    if (key === "Enter" || key === "Escape") field.blur();
  };
  const only = toggle(naming, "only", "Only", "Leave out the model's own animations");
  return { element: row("Name", el("div", "group naming", field, only)), naming };
}
