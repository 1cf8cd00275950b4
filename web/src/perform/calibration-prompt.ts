import type { Connection } from "../connection";
import { button, el } from "../ui/dom";
import { toast } from "../ui/toast";

const STEPS = ["relaxed", "extended", "bent"];

export function calibrationPrompt(connection: Connection): HTMLElement {
  const [title, text, progress] = [el("h2"), el("p"), el("progress")];
  const cancel = button("Cancel", () => connection.call("hand_identifier/cancel_calibration"));
  const prompt = el("section", "panel prompt", title, text, progress, cancel);
  prompt.hidden = true;
  connection.on("calibration", ({ step, message, share }) => {
    const number = STEPS.indexOf(step);
    if (number < 0 && !prompt.hidden) toast(message);
    prompt.hidden = number < 0;
    title.textContent = `Calibration, step ${number + 1} of ${STEPS.length}`;
    text.textContent = message;
    progress.value = share;
  });
  return prompt;
}
