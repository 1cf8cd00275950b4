import { setPressed } from "../ui/dom";
import type { TimelineRemote } from "./remote";

/** Makes a button work one of the recorder's switches. */
export function graphSwitch(
  remote: TimelineRemote,
  name: "floor_lock" | "key_selected" | "loop",
  element: HTMLElement,
): HTMLElement {
  element.onclick = () => remote.set({ [name]: !remote.state[name] });
  remote.onChange(() => setPressed(element, remote.state[name]));
  return element;
}
