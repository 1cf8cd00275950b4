// Brief messages that pop up over the page.
import { signal } from "@preact/signals";
import { byId, el, iconButton } from "./dom";
import { refusal } from "./words";

const [SHORTEST_MS, LONGEST_MS, MS_A_LETTER] = [4000, 12_000, 60];
const GAP = 8; // pixels

/** The newest message, so that a headset can show it too. */
export const message = signal({ text: "" });
const words = el("span");
let timer: number | undefined;
let used: Element | undefined;
for (const type of ["pointerdown", "keydown", "change"]) {
  const note = ({ target }: Event) => {
    const control = target instanceof Element && target.closest("button, input, select, .span");
    used = control || undefined;
  };
  addEventListener(type, note, true);
}

/** Shows a message beside `near`, or else over the stage. A long one expands on a click. */
export function toast(text: string, near?: DOMRect): void {
  const output = byId("toast");
  clearTimeout(timer);
  [words.textContent, message.value] = [text, { text }];
  output.togglePopover(false); // so that it comes back above any dialog
  if (!text) return;
  const close = iconButton("close", "Close the message", () => toast(""));
  output.replaceChildren(words, close);
  output.removeAttribute("style");
  output.className = near ? "near" : "";
  output.showPopover();
  output.classList.toggle("more", words.scrollHeight > words.clientHeight);
  words.onclick = () => {
    clearTimeout(timer);
    output.classList.replace("more", "whole");
  };
  if (near) putBeside(output, near);
  const reading = Math.min(SHORTEST_MS + MS_A_LETTER * text.length, LONGEST_MS);
  timer = window.setTimeout(() => output.togglePopover(false), reading);
}

export const isToastLong = (): boolean => byId("toast").matches(":popover-open:is(.more, .whole)");

/** Hides this message, unless another has replaced it. */
export function withdraw(text: string): void {
  if (words.textContent === text) toast("");
}

/** Gives a function that shows an error beside the control in use now, however late it comes. */
export function refuseHere(): (text: string) => void {
  const [control, box] = [used, used?.getBoundingClientRect()];
  const label = (control instanceof HTMLInputElement && control.ariaLabel) || "";
  return (text) => toast(refusal(text, label), box?.width ? box : undefined);
}

function putBeside({ style, offsetWidth, offsetHeight }: HTMLElement, box: DOMRect): void {
  const left = box.left + (box.width - offsetWidth) / 2;
  const below = box.bottom + offsetHeight + 2 * GAP < innerHeight;
  style.left = `${Math.max(Math.min(left, innerWidth - offsetWidth - GAP), GAP)}px`;
  style.top = `${below ? box.bottom + GAP : box.top - offsetHeight - GAP}px`;
}
