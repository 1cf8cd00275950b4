/** The same role on the other side. A role in the middle is its own opposite. */
export const opposite = (role: string): string =>
  role.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));
