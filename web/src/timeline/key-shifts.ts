export interface Shift {
  by: number;
  copy: boolean;
}

interface Key {
  frame: number;
}

/** The key at 0 stays where it is. */
export const movable = <K extends Key>(keys: K[], copy: boolean): K[] =>
  keys.filter(({ frame }) => copy || frame);

/** Only a copy may land on the key at 0, which it would replace. */
export const earliest = (targets: Key[], copy: boolean): number =>
  (copy ? 0 : 1) - (movable(targets, copy)[0]?.frame ?? 0);

/** The keys and the selection as they would be. A key replaces the one that it lands on. */
export function shiftedKeys<K extends Key>(keys: K[], targets: K[], { by, copy }: Shift) {
  const moving = movable(targets, copy);
  const arrivals = moving.map((key) => ({ ...key, frame: key.frame + by }));
  const chosen = new Set(arrivals.map(({ frame }) => frame));
  const gone = new Set(copy ? [] : moving);
  const others = keys.filter((key) => !gone.has(key) && !chosen.has(key.frame));
  return { keys: [...others, ...arrivals].sort((a, b) => a.frame - b.frame), chosen };
}
