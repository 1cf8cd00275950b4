const PERIOD_MS = 70;

/** Acts at once, and then no faster than a service can answer. The last call is never lost. */
export function throttled(act: () => void): () => void {
  let [resting, due] = [false, false];
  const call = () => {
    due = resting;
    if (resting) return;
    resting = true;
    act();
    setTimeout(() => {
      resting = false;
      if (due) call();
    }, PERIOD_MS);
  };
  return call;
}
