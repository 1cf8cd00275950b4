// The strip, the range of time and the parts that the clean-up tools act on.
import { computed, signal } from "@preact/signals";
import { type Arguments, actor, edit, latest, posing, showing, strip } from "../editor";
import type { Strip } from "../generated";
import { keysStrip } from "./keys";
import { partOf } from "./parts";
import { endOf, type Span } from "./strip-times";

export const TOOLS = [
  ...["smooth", "offset", "retime", "exaggerate", "overlap", "plant", "physics", "mirror"],
  ...["reverse", "trim"],
] as const;
export type Tool = (typeof TOOLS)[number];

export const isAdditive = (one?: Strip): boolean =>
  Boolean(actor.value?.tracks.find(({ strips }) => strips.includes(one as Strip))?.additive);

/** The selected actor's strips, without the empty one that Pose adds over other motion. */
export const ownStrips = computed<Strip[]>(() => {
  const all = showing.value === "shot" ? actor.value?.tracks.flatMap((one) => one.strips) : [];
  const isBlank = isAdditive(keysStrip.value) && latest.project?.keys.length === 1;
  return all?.filter((one) => !(isBlank && one === keysStrip.value && one !== strip.value)) ?? [];
});

/** The strip that the dope sheet and the curve editor show, and that the clean-up tools act on. */
export const subject = computed<Strip | undefined>(() =>
  [strip.value, keysStrip.value, ownStrips.value[0]].find((one) =>
    ownStrips.value.includes(one as Strip),
  ),
);

/** The range to clean up, in the shot's seconds. With none, a tool takes the whole strip. */
export const range = signal<Span | undefined>(undefined);
/**
 * The parts to clean up, or none for the whole body. They follow the selected joints or channels.
 */
export const parts = signal<string[]>([]);
/** The points of the speed curve that is being drawn, as seconds and speeds. */
export const speeds = signal<[number, number][] | undefined>(undefined);

computed(() => `${actor.value?.id} ${actor.value?.rig} ${latest.shot?.shot.id}`).subscribe(() => {
  [range.value, parts.value, speeds.value] = [undefined, [], undefined];
});
computed(() => (posing.value ? latest.timeline?.selected.join() : "")).subscribe((joints) => {
  const selected = joints ? joints.split(",").map(Number) : [];
  parts.value = [...new Set(selected.map((joint) => partOf(latest.rig, joint)))];
});

/**
 * Clips a span to a strip. A span outside the strip is left whole, so that the graph refuses it.
 */
export function within(one: Strip, span: Span = [one.start, endOf(one)]): Span {
  const [start, end] = [Math.max(span[0], one.start), Math.min(span[1], endOf(one))];
  return start < end ? [start, end] : span;
}

/** Applies a clean-up tool to the chosen strip, range and parts, and gives whether it succeeded. */
export async function clean(tool: Tool, values: Arguments<"shot/clean/offset"> | object = {}) {
  const one = subject.value;
  if (!one) return false;
  const [[start, end], was] = [within(one, range.value), endOf(one)];
  const chosen = tool === "retime" || tool === "trim" ? {} : { parts: parts.value.join() };
  const done = await edit(`shot/clean/${tool}`, {
    ...{ strip: `${one.id}`, start, end, ...chosen },
    ...values,
  });
  if (done && tool === "retime" && range.value && subject.value)
    range.value = [start, end + endOf(subject.value) - was];
  return done;
}

export function drawSpeeds(): void {
  const ends = subject.value && within(subject.value, range.value);
  speeds.value = ends?.map((seconds) => [seconds, 1]);
}
