export const inWords = (role: string): string => role.replace(/[A-Z]/g, " $&").toLowerCase();

/** The same role on the other side; itself for one in the middle. */
export const opposite = (role: string): string =>
  role.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));
