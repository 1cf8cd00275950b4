const RING = "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0";

/** Outlines, 16 units square. */
export const ICONS = {
  play: "M4.5 2.5v11L13.5 8z",
  pause: "M5 3v10M11 3v10",
  stop: "M3.5 3.5h9v9h-9z",
  record: `${RING}M9.5 8a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0`,
  previous: "M3 3v10M13 3v10L6 8z",
  next: "M13 3v10M3 3v10l7-5z",
  undo: "M5.5 2.5 2 6l3.5 3.5M2 6h8a3.75 3.75 0 0 1 0 7.5H7",
  redo: "M10.5 2.5 14 6l-3.5 3.5M14 6H6a3.75 3.75 0 0 0 0 7.5h3",
  delete: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  shorter: "M0 8h6M3.5 5l3 3-3 3M16 8h-6M12.5 5l-3 3 3 3",
  longer: "M1 8h14M4 5 1 8l3 3M12 5l3 3-3 3",
  lock: "M4 7h8v5H4zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7M1 14.5h14",
  onion: "M15 8a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M5.5 3.8a5 5 0 0 0 0 8.4M2 5a5.5 5.5 0 0 0 0 6",
  eye: "M1 8q7-9 14 0-7 9-14 0M10 8a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  low: "M4 2v12M4 10h8v4M4 6.5h6",
  figure: "M9.5 3a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0M3 6.5h10M8 5v5l-2.5 4.5M8 10l2.5 4.5",
  strings: "M2 4.5 14 2M3 4.5V12M8 3.5V14M13 2.5V10",
  centre: "M12 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M8 1v4M8 11v4M1 8h4M11 8h4",
  mark: "M8 1.5V10M5 7l3 3 3-3M2 13.5h12",
  clock: `${RING}M8 4.5V8l2.5 1.5`,
  hand: "M5 9V3m2.7 4V1.5M10.3 7V2.5M13 4.5V10a4.5 4.5 0 0 1-8 2.8L2 8.5",
  swap: "M2 5h12l-3-3M14 11H2l3 3",
  close: "m3.5 3.5 9 9m0-9-9 9",
  leave: "M7 2.5H2.5v11H7M6.5 8h8M11.5 5l3 3-3 3",
};
