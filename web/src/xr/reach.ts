import { Vector3 } from "three";
import type { Controller } from "../generated";
import { type Channels, SIDES, type Side, TIPS, type Vec } from "../protocol";
import { type Body, SQUEEZE, TRIGGER } from "./inputs";
import { positionOf } from "./room";

const [CLOSE_GAP, RELEASE_GAP] = [0.03, 0.05]; // metres between fingertips, as in the grabber

/** A hand or a controller, as the menu and the grips use it. Positions are in the room. */
export interface Reach {
  side: Side;
  /** The point that pokes. */
  tip: Vector3;
  /** The point that takes hold. */
  grip: Vector3;
  closed: boolean;
  /** Whether it holds a part of the character, in which case nothing else responds to it. */
  posing: boolean;
  /** Whether it is closed on nothing: the graph has found no part there. */
  empty: boolean;
  squeezing: boolean;
  joints?: (Vector3 | undefined)[];
  controller?: Controller;
}

/** Each side's hand or controller: the headset's own, or else the hand from another sensor. */
export function reaches(body: Body, channels: Partial<Channels>, before: Reach[]): Reach[] {
  const hands = [...body.hands, ...((channels.sensor && channels.hands) || [])];
  return SIDES.flatMap((side) => {
    const was = before.find((one) => one.side === side);
    const controller = body.controllers.find((one) => one.side === side);
    const hand = hands.find((one) => one.side === side);
    const felt = controller ? ofController(controller) : hand && ofHand(hand.joints, was?.closed);
    if (!felt) return [];
    const pointer = channels.pointers?.hands.find((one) => one.side === side);
    const { held = [], on_stage = false } = channels.timeline ?? {};
    const posing = held.some(({ client }) => client === side);
    const missed = on_stage && pointer?.closed === 1 && pointer.joint === null;
    return { side, posing, empty: felt.closed && !posing && (missed || !!was?.empty), ...felt };
  });
}

function ofController(controller: Controller) {
  const [tip, { buttons }] = [positionOf(controller), controller];
  return { tip, grip: tip, closed: !!buttons[TRIGGER], squeezing: !!buttons[SQUEEZE], controller };
}

function ofHand(given: (number | null)[][], wasClosed = false) {
  const joints = given.map((one) => (one[0] === null ? undefined : new Vector3(...(one as Vec))));
  const [thumb, index] = TIPS.map((tip) => joints[tip]);
  if (!index) return undefined;
  const closed = !!thumb && thumb.distanceTo(index) < (wasClosed ? RELEASE_GAP : CLOSE_GAP);
  return {
    tip: index,
    grip: index.clone().lerp(thumb ?? index, 0.5),
    closed,
    squeezing: false,
    joints,
  };
}
