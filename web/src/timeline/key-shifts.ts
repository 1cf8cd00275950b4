// The arithmetic of moving and copying keys in time.
export interface Shift {
  by: number;
  copy: boolean;
}

interface Key {
  frame: number;
}

/** The keys that a move affects. The key at frame 0 can be copied, but not moved. */
export const movable = <K extends Key>(keys: K[], copy: boolean): K[] =>
  keys.filter(({ frame }) => copy || frame);

/** The furthest that the keys may shift back, in frames. Only a copy may land on frame 0. */
export const earliest = (targets: Key[], copy: boolean): number =>
  (copy ? 0 : 1) - (movable(targets, copy)[0]?.frame ?? 0);

/** The keys and the selection after a shift. A key replaces any that it lands on. */
export function shiftedKeys<K extends Key>(keys: K[], targets: K[], { by, copy }: Shift) {
  const moving = movable(targets, copy);
  const arrivals = moving.map((key) => ({ ...key, frame: key.frame + by }));
  const chosen = new Set(arrivals.map(({ frame }) => frame));
  const gone = new Set(copy ? [] : moving);
  const others = keys.filter((key) => !gone.has(key) && !chosen.has(key.frame));
  return { keys: [...others, ...arrivals].sort((a, b) => a.frame - b.frame), chosen };
}
