import type { Connection } from "../connection";
import { button, el, row } from "../ui/dom";
import { Menu, numbers } from "../ui/menu";
import { numberField, segments, tabSwitch } from "./controls";
import type { Format } from "./protocol";
import type { TimelineRemote } from "./remote";

const RATES = [12, 15, 24, 25, 30, 48, 50, 60, 120];
const FORMATS: [Format, string][] = [
  ["glb", "GLB"],
  ["fbx", "FBX"],
  ["bvh", "BVH"],
];

/** The timeline's length and rate. */
export function shotPanel(remote: TimelineRemote): HTMLElement {
  const wish = { stretch: false };
  const length = numberField(
    remote,
    "Length in seconds",
    () => Number((remote.state.length / remote.state.fps).toFixed(2)),
    (seconds) => remote.use("length", { seconds, ...wish }),
  );
  const stretch = tabSwitch(
    wish,
    "stretch",
    "Stretch",
    "A new length moves the keys in proportion",
  );
  const rate = new Menu("Frame rate", (fps: number) => remote.use("rate", { fps }));
  const show = () => rate.show(numbers([...RATES, remote.state.fps], " fps"), remote.state.fps);
  remote.onChange(show);
  const clear = button("Clear", () => remote.press("clear"), "Remove every key. It can be undone");
  return el(
    "section",
    "panel",
    el("h2", "", "Timeline", clear),
    row("Length", el("div", "group length", length, el("small", "", "s"), stretch)),
    rate.row(),
  );
}

export function exportPanel(connection: Connection, remote: TimelineRemote): HTMLElement {
  let format: Format = "glb";
  const start = Object.assign(
    button("Export GLB", () => remote.export(format)),
    { className: "primary" },
  );
  const formats = segments(FORMATS, format, (chosen) => {
    format = chosen;
    start.textContent = `Export ${chosen.toUpperCase()}`;
  });
  const note = el("small", "hint");
  const show = () => {
    const { project, transport, jobs } = connection.latest;
    const job = jobs?.jobs.find(({ state }) => state === "running");
    const saved = `Every edit is saved in ${project?.path.split("/").at(-1)}`;
    note.textContent = transport?.problem || (job ? `${job.title}…` : saved);
    note.title = project?.path ?? "";
    note.classList.toggle("problem", Boolean(transport?.problem));
  };
  for (const channel of ["project", "transport", "jobs"] as const) connection.on(channel, show);
  const parts = [row("Format", formats), el("div", "group fill", start), note];
  return el("section", "panel", el("h2", "", "Export"), ...parts);
}
