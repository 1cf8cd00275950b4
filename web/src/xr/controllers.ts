// The controllers' buttons and thumbsticks.
import type { Controller } from "../generated";
import type { Side } from "../protocol";
import { LOWER, STICK, STICK_X, STICK_Y, UPPER } from "./inputs";

const DEAD_ZONE = 0.2;
const NAMES = {
  left: { [LOWER]: "X", [UPPER]: "Y", [STICK]: "stick" },
  right: { [LOWER]: "A", [UPPER]: "B", [STICK]: "stick" },
};

/** The buttons that have gone down. One that is down when its controller appears does not count. */
export function newlyPressed(now: Controller[], before: Controller[]): string[] {
  return now.flatMap(({ side, buttons }) => {
    const was = before.find((one) => one.side === side)?.buttons;
    return Object.entries(NAMES[side])
      .filter(([number]) => buttons[Number(number)] && was?.[Number(number)] === 0)
      .map(([, name]) => name);
  });
}

/** How far a stick is pushed away and to the left, from -1 to 1. */
export function stick(controllers: Controller[], side: Side): number[] {
  const axes = controllers.find((one) => one.side === side)?.axes ?? [];
  return [STICK_Y, STICK_X].map((axis) => {
    const value = -(axes[axis] ?? 0);
    return (Math.sign(value) * Math.max(Math.abs(value) - DEAD_ZONE, 0)) / (1 - DEAD_ZONE);
  });
}
