import { computed, signal } from "@preact/signals";
import { latest, transportState } from "../editor";

/** A line of advice over the stage. Text in square brackets is shown as a key. */
export const coach = signal("");

export const Coach = () => (
  <p class="coach">
    {coach.value
      .split(/\[|\]/)
      .map((part, at) => (at % 2 ? <kbd key={at}>{part}</kbd> : part || undefined))}
  </p>
);

const left = computed(
  () => transportState.value === "counting" && Math.ceil(latest.transport?.seconds ?? 0),
);
export const CountDown = () => (left.value ? <div id="count">{left.value}</div> : null);
