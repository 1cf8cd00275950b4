// The names and colours of a body's parts, as tracks and the clean-up tools use them.
import type { Rig } from "../generated";
import { hipsOf } from "../protocol";
import { capitalised, inWords } from "../ui/words";

const COLOURS: Record<string, string> = {
  legs: "var(--good)",
  root: "var(--good)",
  trunk: "#e58fc2",
  head: "#b69cff",
  face: "#7fd6d0",
  body: "#c9b18c",
};

/** The colour for some parts: the first one's own, or else that of the side they are all on. */
export function colourOf(parts: string[]): string {
  const side = ["left", "right"].find((one) => parts.every((part) => part.startsWith(one)));
  return Object.hasOwn(COLOURS, parts[0]) ? COLOURS[parts[0]] : `var(--${side ?? "accent"})`;
}

/** A part's name in words. A joint's own name stays as it is. */
export function titleOf(part: string): string {
  const isPart =
    Object.hasOwn(COLOURS, part) || /^((left|right)[A-Z][a-zA-Z]+|arms|fingers|hips)$/.test(part);
  return isPart ? capitalised(inWords(part)) : part;
}

/** The part that the clean-up tools act on when a joint is selected, such as its whole limb. */
export function partOf(rig: Rig | undefined, joint: number): string {
  const role = (!rig?.problem && rig?.joints[joint]?.role) || "";
  const [side] = role.match(/^(left|right)/) ?? [];
  if (joint === hipsOf(rig)) return "root";
  if (/(Shoulder|Arm|Hand)$/.test(role)) return `${side}Arm`;
  if (/(Leg|Foot|Toes)$/.test(role)) return `${side}UpperLeg`;
  return /^(neck|head)$/.test(role) ? "head" : /^spine|chest$/i.test(role) ? "trunk" : `#${joint}`;
}

/** The parts with one added, or removed if it was there, in the order in which they are offered. */
export function toggled(parts: string[], part: string, offered: string[]): string[] {
  const all = [...new Set([...offered, ...parts, part])];
  return all.filter((one) => parts.includes(one) !== (one === part));
}

/** The indices of the joints that can be moved: the hips and all below them. */
export function movingJoints(rig?: Rig): number[] {
  const moving = new Set([hipsOf(rig)]);
  rig?.joints.forEach(({ parent }, joint) => {
    if (moving.has(parent)) moving.add(joint);
  });
  return [...moving].filter((joint) => joint >= 0);
}
