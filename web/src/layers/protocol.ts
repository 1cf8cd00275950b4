import type { Layering, Stack } from "../generated";

/** Seconds. */
export const lengthOf = ({ layers, fps }: Stack): number =>
  Math.max(0, ...layers.map(({ last }) => last / fps));

/** Whether recording sends the puppet back to its mark: for a layer, only if the root is armed. */
export const startsOnMark = (layering: Layering | null): boolean =>
  layering?.armed.some((part) => /^(legs|root|body)$/.test(part)) ?? true;
