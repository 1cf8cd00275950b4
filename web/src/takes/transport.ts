import type { Connection } from "../connection";
import type { Transport } from "../protocol";
import { button, byId, el, iconButton, isTyping, setIcon, setPressed } from "../ui/dom";
import { toast } from "../ui/toast";
import { Remote, timecode } from "./remote";
import { TrimBar } from "./trim-bar";

const COUNT_INS = [0, 1, 2, 3, 5, 10];

/** The bar under the stage: recording, and playing and trimming the open take. */
export function bindTransport(connection: Connection): void {
  const remote = new Remote(connection);
  const isRecording = () => /counting|recording/.test(connection.latest.transport?.state ?? "");
  const toggleRecording = () => remote.press(isRecording() ? "stop" : "record");
  const togglePlaying = () => {
    const take = remote.open ?? connection.latest.project?.takes.at(-1);
    if (take && !isRecording()) remote.toggle(take);
  };

  const label = el("span");
  const record = button("", toggleRecording, "R, or Start on a gamepad");
  record.className = "record";
  record.append(el("i", "dot"), label);
  const countIn = el("select");
  countIn.onchange = () =>
    connection.send({ type: "recording", settings: { count_in: Number(countIn.value) } });
  const automatic = button(
    "Hands-free",
    () => {
      const settings = { automatic: !connection.latest.transport?.automatic };
      connection.send({ type: "recording", settings });
    },
    "Record whenever hands are in view",
  );
  const options = el("div", "group", el("label", "group", "Count-in", countIn), automatic);
  const play = iconButton("play", "Play", togglePlaying);
  const bar = new TrimBar(remote);
  const close = iconButton("close", "Back to live", () => remote.press("stop"));
  const player = el("div", "group player", play, bar.element, close);
  const clock = el("time");
  byId("transport").append(record, clock, options, player);

  const show = () => {
    const { transport } = connection.latest;
    byId("transport").hidden = !transport;
    if (!transport) return;
    const { state, seconds } = transport;
    document.body.dataset.transport = state;
    label.textContent = { counting: "Cancel", recording: "Stop" }[state as string] ?? "Record";
    clock.textContent = timecode(state === "counting" ? 0 : seconds);
    options.hidden = remote.open !== undefined;
    player.hidden = !options.hidden;
    if (remote.open) bar.show(remote.open, seconds);
    if (state === "playing") setIcon(play, "pause", "Pause");
    else setIcon(play, "play", "Play");
    setPressed(automatic, transport.automatic);
    showChoices(countIn, transport.count_in);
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
    const inOtherMode = document.body.dataset.mode !== "perform";
    if (inOtherMode || event.repeat || event.altKey || isTyping(event)) return;
    const onControl = event.target instanceof Element && event.target.matches(":focus-visible");
    const plain = {
      r: toggleRecording,
      " ": onControl ? undefined : togglePlaying,
      escape: remote.open && (() => remote.press("stop")),
    };
    const withControl = { z: event.shiftKey ? undefined : () => remote.press("undo") };
    const keys: Record<string, (() => void) | undefined> =
      event.ctrlKey || event.metaKey ? withControl : plain;
    const act = keys[event.key.toLowerCase()];
    if (act) event.preventDefault();
    act?.();
  });
  // A clicked button gives up the focus, or Space would press it again.
  window.addEventListener("click", ({ target, detail }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
}

function showChoices(select: HTMLSelectElement, seconds: number): void {
  if (select.dataset.shown === String(seconds)) return;
  const values = [...new Set([...COUNT_INS, seconds])].sort((a, b) => a - b);
  select.replaceChildren(...values.map((value) => new Option(`${value} s`, String(value))));
  select.value = select.dataset.shown = String(seconds);
}

function showCount({ state, seconds }: Transport): void {
  const number = state === "counting" ? Math.ceil(seconds) : 0;
  Object.assign(byId("count"), { hidden: !number, textContent: String(number) });
}
