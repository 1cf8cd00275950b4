// The words for ties and joints in the scheme's panels.
import type { Rig, SchemeState, Tie } from "../generated";
import { capitalised, inWords } from "../ui/words";

export const INPUTS: Record<string, string> = {
  move: "Its movement",
  forward: "Moving forward",
  left: "Moving left",
  up: "Moving up",
  turn: "Its turn",
  roll: "Rolling",
  pitch: "Pitching",
  yaw: "Yawing",
  flexion: "Its flexion",
  lift: "Raising it",
  gap: "Its gap to the thumb",
};

export const OUTPUTS: Record<string, string> = {
  move: "Pull it the same way",
  forward: "Pull it forward",
  left: "Pull it left",
  up: "Pull it up",
  turn: "Turn it the same way",
  roll: "Roll it",
  pitch: "Pitch it",
  yaw: "Yaw it",
};

export const UNTIED = "Not tied";

/** A role or a part in words. A joint's own name stays as it is. */
export function jointWords(name: string, rig?: Rig): string {
  const isName = rig?.joints.some((joint) => joint.name === name && joint.role !== name);
  return isName ? name : capitalised(inWords(name));
}

/** The name, in words, of the joint that the first matching tie moves on this character. */
export function workedBy(wanted: (tie: Tie) => boolean, state?: SchemeState, rig?: Rig): string {
  const tie = state?.scheme.ties.find((one, at) => state.joints[at] >= 0 && wanted(one));
  return tie?.joint === "hips" ? "Body" : tie ? jointWords(tie.joint, rig) : UNTIED;
}

/** The CSS class that gives a source its hand's colour. */
export const sideOf = (source: string): string => source.split(" ")[0];
