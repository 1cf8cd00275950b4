// The editor's posing state. Joints are indices into the lead's rig.
import { computed } from "@preact/signals";
import { edit, latest } from "../editor";

export const selected = computed(() => latest.timeline?.selected ?? []);
export const pinned = computed(() => latest.timeline?.pinned ?? []);
export const held = computed(() => latest.timeline?.held ?? []);
export const allPinned = computed(
  () => selected.value.length > 0 && selected.value.every((joint) => pinned.value.includes(joint)),
);
export const keyingFingers = computed(() => held.value.some(({ client }) => client === "fingers"));
export const FINGER_DELAY = 3; // seconds

export const named = (joints: number[]) => joints.map((joint) => `#${joint}`);
export const selectParts = (joints: number[]) => edit("timeline/select", { parts: named(joints) });
export const togglePin = () => edit("timeline/pin", { pinned: !allPinned.value });
/** Starts a countdown to keying the fingers from a tracked hand, or keys at once during one. */
export const keyFingers = () =>
  edit("timeline/fingers", { delay: keyingFingers.value ? 0 : FINGER_DELAY });
export const cancelFingers = () => edit("timeline/fingers", { cancel: true });
