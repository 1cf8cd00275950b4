/** The stage's time. While a video is saved, it advances by that video's frames. */
export const stageClock = { seconds: 0 };
