import { showEach } from "../ui/children";
import { el, iconButton, panel } from "../ui/dom";
import { Choice, type Options } from "./choice";
import type { ClipRemote } from "./remote";

const plain = (...values: string[]): Options => values.map((value) => [value, value]);

/** Which clip is open, how it was read, and ways to read it otherwise. */
export function sourcePanel(remote: ClipRemote): HTMLElement {
  const [name, timing, reading, notes] = [el("h3"), el("small"), el("div", "reading"), el("div")];
  const clip = new Choice(remote, "clip", "Clip", []);
  const auto: Options = [["auto", "Automatic"]];
  const overrides = [
    new Choice(remote, "units", "Units", [
      ...auto,
      ...plain("m", "dm", "cm", "mm", "in", "ft", "cmu"),
    ]),
    new Choice(remote, "up", "Up axis", [...auto, ...plain("x", "y", "z", "-x", "-y", "-z")]),
    new Choice(remote, "t_pose", "First frame", [
      ...auto,
      ["drop", "A T-pose: drop it"],
      ["keep", "Motion: keep it"],
    ]),
    new Choice(remote, "root", "Root", [
      ...auto,
      ["clip", "From the clip"],
      ["contacts", "From the contacts"],
    ]),
  ].map(({ element }) => element);
  const details = el("details", "", el("summary", "", "Read it differently"), ...overrides);
  const body = el("div", "", name, timing, clip.element, reading, notes, details);
  const close = iconButton("close", "Close the clip", () => remote.close());

  remote.onChange(() => Object.assign(body, { hidden: !remote.result }));
  remote.onResult((result) => {
    const { report, clips } = result;
    name.textContent = name.title = result.name;
    timing.textContent = `${result.duration.toFixed(1)} s at ${Number(report.fps.toFixed(2))} fps`;
    clip.element.hidden = clips.length < 2;
    // By number where a name is taken twice; the first needs none.
    const key = (one: string, at: number) => (clips.indexOf(one) < at ? String(at + 1) : one);
    clip.offer(clips.map((one, at) => [at ? key(one, at) : "", one]));
    reading.hidden = details.hidden = remote.isTake;
    const facts = [
      `Units: ${report.units}`,
      `Up: ${report.up}`,
      report.t_pose && "Calibration T-pose dropped",
      report.root && `Root ${report.root}`,
    ];
    showEach(
      reading,
      facts.flatMap((fact) => fact || []),
      (fact) => el("small", "", fact),
    );
    // The chooser says as much as the note that lists the clips.
    const others: string[] = report.notes.filter(
      (note: string) => !note.startsWith(`It has ${clips.length} clips`),
    );
    showEach(notes, others, (note) => el("p", "note", note));
  });
  return Object.assign(panel(["Clip", close], body), { id: "source" });
}
