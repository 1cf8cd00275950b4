import { computed, signal } from "@preact/signals";
import { cameraOn } from "../devices/camera";
import { mouseOn } from "../devices/choice";
import { latest, recording, showing, tool } from "../editor";
import { Button } from "./controls";

const DONE = "guided"; // the key in this browser's storage
const isDone = signal(localStorage.getItem(DONE) !== null);

/** The guide's steps. Each is shown until the user has done it. */
const STEPS: [words: string, isBehind: () => boolean][] = [
  [
    "To control the puppet, press “Perform with mouse and keys” or “Use my camera”, on the left.",
    () => cameraOn.value || mouseOn.value || !!latest.project?.takes.length,
  ],
  [
    "Move the puppet with your hands, or with the pads and keys on the right. Press R to record " +
      "a take, and R again to stop.",
    () => !!latest.project?.takes.length,
  ],
  [
    "Your take is on the right: export it, or reduce it to keys. Drop your own rigged character " +
      "on the page to animate it. Press ? to see the keyboard shortcuts.",
    () => false,
  ],
];
const step = computed(() => STEPS.findIndex(([, isBehind]) => !isBehind()));

function finish(): void {
  localStorage.setItem(DONE, "1");
  isDone.value = true;
}

/** A short guided start, for a first visit. */
export function Guide() {
  const isInTheWay = recording.value || showing.value !== "live" || tool.value !== "perform";
  if (isDone.value || isInTheWay || !latest.project) return null;
  const isLast = step.value === STEPS.length - 1;
  return (
    <section id="guide" class="panel" aria-label="Getting started">
      <b>{`${step.value + 1}/${STEPS.length}`}</b>
      <span>{STEPS[step.value][0]}</span>
      <Button act={finish}>{isLast ? "Got it" : "Skip"}</Button>
    </section>
  );
}
