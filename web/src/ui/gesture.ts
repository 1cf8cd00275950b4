import { signal } from "@preact/signals";
import { enqueue } from "./shortcuts";

const SLACK = 3; // pixels that a click may wander

export interface Gesture {
  move(event: PointerEvent): unknown;
  /** Ends a drag that moved. `dragging` stays true until the returned promise has settled. */
  end?(): unknown;
  click?(): unknown;
  cancel?(): unknown;
  /** Handles a key during the drag, and gives whether it did. Such a key counts as a move. */
  key?(event: KeyboardEvent): boolean;
}

export const dragging = signal(false);

/**
 * Follows the pointer from a press until its release or, if a key began the drag, until a click or
 * Enter. Only the main button begins a drag, unless `by` is given. Escape or the right button
 * cancels it, and no other key reaches the page meanwhile.
 */
export function drag(from: MouseEvent, gesture: Gesture, by?: "key" | "button"): void {
  const byKey = by === "key";
  if (from.button > 0 && !by) return;
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  let moved = false;
  const finish = (keep: boolean) => {
    over.abort();
    enqueue(async () => {
      await (keep ? (moved ? gesture.end?.() : gesture.click?.()) : moved && gesture.cancel?.());
      dragging.value = false;
    });
  };
  const move = (event: PointerEvent) => {
    if (event.buttons & 2) return finish(false);
    moved ||= Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > SLACK;
    dragging.value = moved;
    if (moved) gesture.move(event);
  };
  const release = (event: PointerEvent) => {
    if (byKey) event.stopPropagation();
    finish(event.button === 0);
  };
  const hear = (event: KeyboardEvent) => {
    event.stopImmediatePropagation();
    if (event.key === "Escape" || event.key === "Enter") finish(event.key === "Enter");
    else if (gesture.key?.(event)) dragging.value = moved = true;
  };
  addEventListener("pointermove", move, options);
  addEventListener(byKey ? "pointerdown" : "pointerup", release, options);
  addEventListener("pointercancel", () => finish(false), options);
  addEventListener("keydown", hear, options);
  if (!byKey) from.stopPropagation();
}
