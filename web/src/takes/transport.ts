import type { Connection } from "../connection";
import type { Transport } from "../generated";
import { setText } from "../ui/children";
import { button, byId, el, iconButton, setIcon, setPressed } from "../ui/dom";
import { numberMenu } from "../ui/menu";
import { isTyping, obey, type Shortcut } from "../ui/shortcuts";
import { toast } from "../ui/toast";
import { historyShortcuts } from "./history";
import { isRecording, TakesRemote, timecode } from "./remote";
import { TrimBar } from "./trim-bar";

const COUNT_INS = [0, 1, 2, 3, 5, 10];

/** The bar under the stage: recording, and playing and trimming the open take. */
export function bindTransport(connection: Connection): void {
  const remote = new TakesRemote(connection);
  const togglePlaying = () => {
    const take = remote.open ?? connection.latest.project?.takes.at(-1);
    if (take && !isRecording(connection)) remote.toggle(take);
  };

  const automatic = button(
    "Hands-free",
    () => {
      const settings = { automatic: !connection.latest.transport?.automatic };
      connection.set("keyframe_recorder", settings);
    },
    "Record whenever hands are in view",
  );
  const layers = button(
    "Layers",
    () => remote.press("layers/open"),
    "Perform some parts over the playback of the rest",
  );
  const options = el("div", "group", countIn(connection), automatic, layers);
  const play = iconButton("play", "Play", togglePlaying);
  const bar = new TrimBar(remote);
  const close = iconButton("close", "Back to live", () => remote.press("stop"));
  const player = el("div", "group player", play, bar.element, close);
  const clock = el("time");
  byId("transport").append(recordButton(connection), clock, options, player);

  const show = () => {
    const { transport } = connection.latest;
    byId("transport").hidden = !transport;
    if (!transport) return;
    const { state, seconds } = transport;
    document.body.dataset.transport = state;
    layers.disabled = isRecording(connection);
    clock.textContent = timecode(state === "counting" ? 0 : seconds);
    options.hidden = remote.open !== undefined;
    player.hidden = !options.hidden;
    if (remote.open) bar.show(remote.open, seconds);
    if (state === "playing") setIcon(play, "pause", "Pause");
    else setIcon(play, "play", "Play");
    setPressed(automatic, transport.automatic);
    showCount(transport);
  };
  show();
  connection.on("project", show);
  connection.on("transport", show);
  let problem = "";
  connection.on("transport", (transport) => {
    if (transport.problem && transport.problem !== problem) toast(transport.problem);
    problem = transport.problem;
  });

  window.addEventListener("keydown", (event) => {
    const { mode } = document.body.dataset;
    if ((mode !== "perform" && mode !== "clip") || isTyping(event)) return;
    // A held Ctrl+Z must not take back take after take.
    const history = historyShortcuts((verb) => event.repeat || remote.press(verb));
    if (mode === "clip") return obey(event, history);
    const layering = connection.latest.transport?.layering; // whose timeline takes Space
    const table: Shortcut[] = [
      [["R"], "Record, stop", () => toggleRecording(connection)],
      ...history,
    ];
    if (!layering) table.push([["Space"], "Play, pause", togglePlaying]);
    if (remote.open || layering)
      table.push([["Escape"], "Back to live", () => remote.press("stop")]);
    obey(event, table);
  });
  // A clicked button gives up the focus, or Space would press it again.
  window.addEventListener("click", ({ target, detail }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
}

export function recordButton(connection: Connection): HTMLElement {
  const label = el("span", "", "Record");
  const record = button("", () => toggleRecording(connection), "R, or Start on a gamepad");
  record.className = "record";
  record.append(el("i", "dot"), label);
  connection.on("transport", ({ state }) => {
    setText(label, { counting: "Cancel", recording: "Stop" }[state as string] ?? "Record");
  });
  return record;
}

export function countIn(connection: Connection): HTMLElement {
  const chooser = numberMenu("Count-in", COUNT_INS, " s", (count_in) =>
    connection.set("keyframe_recorder", { count_in }),
  );
  connection.on("transport", ({ count_in }) => chooser.show(count_in));
  return chooser.element;
}

const toggleRecording = (connection: Connection) =>
  new TakesRemote(connection).press(isRecording(connection) ? "stop" : "record");

function showCount({ state, seconds }: Transport): void {
  const number = state === "counting" ? Math.ceil(seconds) : 0;
  Object.assign(byId("count"), { hidden: !number, textContent: String(number) });
}
