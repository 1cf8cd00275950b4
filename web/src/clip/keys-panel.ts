import { jointWords } from "../strings/words";
import { arrange, showEach } from "../ui/children";
import { button, el, row } from "../ui/dom";
import { Choice } from "./choice";
import type { ClipReport } from "./protocol";
import type { ClipRemote } from "./remote";

const millimetres = (value: number) => value.toFixed(value < 100 ? 1 : 0);

/** The tolerance, the method, and the report of what they give. */
export function keysPanel(remote: ClipRemote, seek: (seconds: number) => void): HTMLElement {
  const [count, frames, report] = [el("b"), el("span"), el("div", "report")];
  const progress = el("progress");
  const method = new Choice(remote, "method", "Method", [
    ["optimal", "Fewest keys"],
    ["mutual-information", "Mutual information"],
    ["line-of-action", "Line of action"],
  ]);
  const headline = el("div", "headline", count, frames);
  const edit = button(
    "Edit keys",
    () => remote.editKeys(),
    "Put it on the timeline, as fitted curves with fewer keys",
  );
  const over = button("Perform over it", () => remote.performOver(), "As the base of the layers");
  const rest = [method.element, report, el("div", "group fill", edit, over)];
  const panel = el("section", "panel", progress, headline, toleranceSlider(remote), ...rest);
  panel.id = "keys";
  remote.onChange(() => {
    const share = remote.progress;
    panel.ariaBusy = String(share !== undefined);
    edit.disabled = over.disabled = !remote.result;
    if (share) progress.value = share;
    else progress.removeAttribute("value");
    if (remote.result) return;
    count.textContent = "Opening…";
    frames.textContent = "";
    arrange(report, []);
  });
  remote.onResult((result) => {
    count.textContent = `${result.report.keys.toLocaleString("en")} keys`;
    frames.textContent = `from ${result.report.frames.toLocaleString("en")} frames`;
    showEach(report, [result.report as ClipReport], (one) =>
      el("div", "", ...rows(one, jointWords(one.worst_joint, remote.connection.latest.rig), seek)),
    );
  });
  return panel;
}

function toleranceSlider(remote: ClipRemote): HTMLElement {
  const range = { type: "range", min: 0, max: 2, step: 0.01, ariaLabel: "Tolerance" };
  const [input, value] = [Object.assign(el("input"), range), el("b")];
  const tolerance = () => Number((10 ** input.valueAsNumber).toPrecision(2));
  input.oninput = () => remote.adjust({ tolerance: tolerance() });
  remote.onSettings((settings) => {
    if (settings.tolerance !== tolerance()) input.valueAsNumber = Math.log10(settings.tolerance);
    value.textContent = input.ariaValueText = `${settings.tolerance} mm`;
    input.style.setProperty("--share", String(input.valueAsNumber / range.max));
  });
  const ends = el("small", "", el("span", "", "Closer"), el("span", "", "Fewer keys"));
  return el("div", "tolerance", el("div", "", "Tolerance", value), input, ends);
}

function rows(report: ClipReport, joint: string, seek: (seconds: number) => void): HTMLElement[] {
  const { foot_slide_before_mm: before, foot_slide_after_mm: after, worst_time } = report;
  const worst = button("", () => seek(worst_time), `Go to ${joint}'s worst moment`);
  worst.className = "link";
  worst.append(el("span", "", joint), `, ${worst_time.toFixed(2)} s`);
  const shown = [
    row("Worst error", `${millimetres(report.worst_error_mm)} mm`),
    row("Where", worst),
  ];
  if (before !== undefined && after !== undefined) {
    const slide = `${millimetres(before)} → ${millimetres(after)} mm`;
    shown.push(
      Object.assign(row("Foot slide", slide), {
        title: "With every frame, and with the keys alone",
      }),
    );
  }
  return report.warning ? [...shown, el("p", "note", report.warning)] : shown;
}
