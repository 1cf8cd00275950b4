import type { Layering } from "../generated";
import type { Mode, Studio } from "../mode";
import { historyButtons } from "../takes/history";
import { countIn, recordButton } from "../takes/transport";
import { Timeline } from "../timeline/timeline";
import { button, el, iconButton, primary } from "../ui/dom";
import { type Downloads, IN_PLACE } from "../ui/downloads";
import { actionMenu, numberMenu } from "../ui/menu";
import { bindLanes } from "./lanes";
import { armingRow } from "./parts";
import { LayersPlayhead } from "./playhead";
import { PunchLane } from "./punch-lane";
import { LayersRemote } from "./remote";

const [FARTHER, LIFT] = [0.82, 0.46]; // so that the hands fit between the header and the puppet
const GROWTH = 10; // seconds by which the ruler grows while the first layer is recorded

/** Performing, with the layers across the bottom. */
export function layersMode(
  { connection, stage }: Studio,
  performing: Mode,
  downloads: Downloads,
): Mode {
  const remote = new LayersRemote(connection);
  const playhead = new LayersPlayhead(remote);
  const timeline = new Timeline(playhead);
  const [arming, advice] = [armingRow(remote), el("p", "advice")];
  const { element, tools } = timeline;
  element.id = "layers";
  tools.parentElement?.prepend(recordButton(connection));
  tools.before(countIn(connection), ...pace(remote, playhead));
  tools.parentElement?.after(arming);
  arming.append(baseChooser(remote));
  tools.append(...results(remote, downloads));
  element.append(advice);

  let openEnded = false;
  remote.onChange((layering) => {
    const { length, recording } = remote;
    openEnded = recording ? openEnded : !length;
    const duration = openEnded ? GROWTH * Math.floor(length / GROWTH + 1.1) : length;
    if (duration !== timeline.duration) timeline.show(duration, []);
    arming.inert = recording;
    advice.textContent = adviceFor(layering, remote);
    advice.hidden = !advice.textContent;
  });
  new PunchLane(remote, timeline);
  bindLanes(remote, timeline);
  connection.on("transport", ({ layering }) =>
    document.body.toggleAttribute("data-layering", Boolean(layering)),
  );
  return {
    ...performing,
    footer: element,
    update(seconds) {
      performing.update(seconds);
      timeline.update();
    },
    enter() {
      performing.enter?.();
      stage.magnify(FARTHER, LIFT);
    },
    leave() {
      performing.leave?.();
      stage.magnify(1);
    },
  };
}

function adviceFor({ armed, loading }: Layering, { length, recording }: LayersRemote): string {
  if (length || recording || loading) return "";
  return armed.length
    ? "Record, perform, and stop. This first layer sets the length."
    : "Arm the parts to perform first, such as the legs. Or choose a take to perform over.";
}

function pace(remote: LayersRemote, playhead: LayersPlayhead): HTMLElement[] {
  const speed = numberMenu("Speed", [0.25, 0.5, 0.75, 1], "×", (value) =>
    remote.use("play", { speed: value, paused: !playhead.playing }),
  );
  const fade = numberMenu("Fade", [0, 0.1, 0.25, 0.5, 1], " s", (value) => {
    const [start, end] = remote.connection.latest.transport?.layering?.punch ?? [];
    remote.use("punch", { start, end, fade: value });
  });
  speed.element.title = "Play and record in slow motion";
  fade.element.title = "The time over which each edge of a new layer is blended";
  remote.onChange((layering) => {
    speed.show(remote.connection.latest.transport?.speed ?? 1);
    fade.show(layering.fade);
    speed.element.inert = fade.element.inert = remote.recording;
  });
  return [speed.element, fade.element];
}

function baseChooser(remote: LayersRemote): HTMLElement {
  const takes = actionMenu("Perform over a take", "Perform over…", (take: number) =>
    remote.use("base", { take: `${take}` }),
  );
  remote.connection.on("project", (project) =>
    takes.offer(project.takes.toReversed().map(({ id, name }) => [id, name])),
  );
  return Object.assign(takes.element, { className: "base" });
}

function results(remote: LayersRemote, downloads: Downloads): HTMLElement[] {
  const exportThem = (in_place: boolean) => () => {
    downloads.expect();
    remote.use("export", { in_place });
  };
  const ofAll = [
    button("Clear", () => remote.press("layers/clear"), "Delete all layers"),
    button("Flatten", () => remote.press("layers/flatten"), "Make a take of them"),
    button("In place", exportThem(true), IN_PLACE),
    primary("Export", exportThem(false), "As a GLB"),
  ];
  const close = iconButton("close", "Back to live", () => remote.press("stop"));
  remote.onChange(() => {
    const { recording, length } = remote;
    for (const one of ofAll) one.disabled = recording || !length;
    close.disabled = recording;
  });
  return [...historyButtons(remote.connection, (verb) => remote.press(verb)), ...ofAll, close];
}
