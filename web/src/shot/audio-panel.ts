import type { Connection } from "../connection";
import { button, el, row, setPressed } from "../ui/dom";
import { throttled } from "../ui/throttled";
import { SUFFIXES, sendAudio, soundtrack } from "./soundtrack";
import type { Speaker } from "./speaker";
import { waveform } from "./waveform";

/** Opening, placing and removing the audio. It leaves the stage free, so that it can be heard. */
export function audioPanel(connection: Connection, speaker: Speaker): HTMLElement {
  const files = Object.assign(el("input"), { id: "audio-file", type: "file", hidden: true });
  files.accept = SUFFIXES.join();
  files.onchange = () => {
    if (files.files?.[0]) sendAudio(connection, files.files[0]);
    files.value = "";
  };

  const adjust = (wish: { offset?: number; volume?: number }) =>
    connection.send({ type: "shot", verb: "adjust_audio", arguments: wish });
  const offset = Object.assign(el("input", "number"), { type: "number", step: "any" });
  offset.ariaLabel = "Begins at";
  offset.title = "Seconds into the shot. Below 0, that much of its start is skipped";
  offset.onchange = () => offset.value && adjust({ offset: offset.valueAsNumber });
  const volume = Object.assign(el("input"), { type: "range", max: "2", step: "0.05" });
  volume.ariaLabel = "Volume";
  volume.oninput = throttled(() => adjust({ volume: volume.valueAsNumber }));
  const flip = () => {
    speaker.muted = !speaker.muted;
    setPressed(mute, speaker.muted);
  };
  const mute = button("Mute", flip, "In this tab alone");
  const remove = () => connection.send({ type: "call", service: "keyframe_recorder/remove_audio" });

  const name = el("b");
  const present = el(
    "div",
    "",
    name,
    waveform(() => [0, soundtrack.duration].map((at) => at + soundtrack.track.offset)),
    row("Begins at", el("div", "group", offset, el("small", "", "s"))),
    row("Volume", volume),
  );
  const absent = el(
    "small",
    "",
    "Perform and key to dialogue or music: WAV, MP3, Ogg, FLAC or M4A.",
  );
  const open = button("Open…", () => files.click(), "Or drop a file on the page");
  const tools = [mute, button("Remove", remove, "From the project")];
  const back = button("", async () => {
    if (!soundtrack.former) return;
    const { file, track } = soundtrack.former;
    await sendAudio(connection, file);
    adjust({ offset: track.offset, volume: track.volume });
  });
  back.className = "back";
  const actions = el("div", "group fill", open, ...tools);
  const panel = el(
    "section",
    "panel",
    el("h2", "", "Audio"),
    absent,
    present,
    actions,
    back,
    files,
  );
  const show = () => {
    const { track, former } = soundtrack;
    back.hidden = !former || former.track.id === track.id;
    back.textContent = `Put back ${former?.track.name}`;
    for (const part of [present, ...tools]) part.hidden = !track.name;
    absent.hidden = Boolean(track.name);
    name.textContent = track.name;
    if (document.activeElement !== offset) offset.valueAsNumber = track.offset;
    if (document.activeElement !== volume) volume.valueAsNumber = track.volume;
  };
  show();
  connection.on("audio", show);
  offset.onblur = volume.onblur = show;
  offset.onkeydown = volume.onkeydown = (event) => event.stopPropagation();
  return Object.assign(panel, { id: "audio", popover: "auto" });
}
