import { showSaving } from "../takes/history";
import { button, el, hint, panel, primary, row } from "../ui/dom";
import { IN_PLACE } from "../ui/downloads";
import { numberField } from "../ui/fields";
import { Menu, numbers } from "../ui/menu";
import { namingRow } from "../ui/naming";
import { tabSegments, toggle } from "../ui/switches";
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
  const length = numberField("Length in seconds", (seconds) =>
    remote.use("length", { seconds, ...wish }),
  );
  const stretch = toggle(wish, "stretch", "Stretch", "A new length moves the keys in proportion");
  const rate = new Menu("Frame rate", (fps: number) => remote.use("rate", { fps }));
  const whose = Object.assign(hint(), { id: "whose-keys" });
  remote.onChange(() => {
    whose.textContent = whoseKeys(remote);
    whose.hidden = !whose.textContent;
    const { fps, length: frames } = remote.state;
    length.show(Number((frames / fps).toFixed(2)));
    rate.show(numbers([...RATES, fps], " fps"), fps);
  });
  const clear = button("Clear", () => remote.press("clear"), "Remove every key. It can be undone");
  return panel(
    ["Timeline", clear],
    row("Length", el("div", "group length", length.element, el("small", "", "s"), stretch)),
    rate.row(),
    whose,
  );
}

/** Where the keys come from if they are another character's, and who else has some. */
function whoseKeys({ connection, state }: TimelineRemote): string {
  const others = connection.latest.project?.posed.filter(({ rig }) => rig !== state.rig) ?? [];
  const lender = others.find(({ shown }) => shown);
  if (lender) {
    return `These keys were posed on ${lender.character}. An edit gives this character its own copy.`;
  }
  const kept = others.map(({ character, keys }) => `${character} (${keys})`);
  return kept.length ? `The project also keeps keys for ${kept.join(", ")}.` : "";
}

export function exportPanel(remote: TimelineRemote): HTMLElement {
  const { connection } = remote;
  let format: Format = "glb";
  const { element: name, naming } = namingRow();
  const start = primary("Export GLB", () => remote.export(format, naming));
  const formats = tabSegments(FORMATS, format, (chosen) => {
    format = chosen;
    name.hidden = chosen === "bvh";
    start.textContent = `Export ${chosen.toUpperCase()}`;
  });
  const note = hint();
  const show = () => {
    const job = connection.latest.jobs?.jobs.find(({ state }) => state === "running");
    showSaving(note, connection, job && `${job.title}…`);
  };
  for (const channel of ["project", "transport", "jobs"] as const) connection.on(channel, show);
  const inPlace = button("In place", () => remote.export(format, naming, true), IN_PLACE);
  const parts = [row("Format", formats), name, el("div", "group fill", start, inPlace), note];
  return panel("Export", ...parts);
}
