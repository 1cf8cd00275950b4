import type { Connection } from "../connection";
import { button, el, panel, row } from "../ui/dom";
import { fileField, numberField, slider } from "../ui/fields";
import { toggle } from "../ui/switches";
import { throttled } from "../ui/throttled";
import { SUFFIXES, sendAudio, soundtrack } from "./soundtrack";
import type { Speaker } from "./speaker";
import { waveform } from "./waveform";

/** Opening, placing and removing the audio. It leaves the stage free, so that it can be heard. */
export function audioPanel(connection: Connection, speaker: Speaker): HTMLElement {
  const files = Object.assign(
    fileField(SUFFIXES.join(), (file) => sendAudio(connection, file)),
    { id: "audio-file" },
  );

  const adjust = (wish: { offset?: number; volume?: number }) =>
    connection.call("keyframe_recorder/adjust_audio", wish);
  const offset = numberField("Begins at", (offset) => adjust({ offset }));
  offset.element.title = "Seconds into the shot. Below 0, that much of its start is skipped";
  const volume = slider(
    "Volume",
    [0, 2, 0.05],
    throttled((): void => void adjust({ volume: volume.element.valueAsNumber })),
  );
  volume.element.onkeydown = (event) => event.stopPropagation();
  const mute = toggle(speaker, "muted", "Mute", "In this tab alone");
  const remove = () => connection.call("keyframe_recorder/remove_audio");

  const name = el("b");
  const present = el(
    "div",
    "",
    name,
    waveform(() => [0, soundtrack.duration].map((at) => at + soundtrack.begins)),
    row("Begins at", el("div", "group", offset.element, el("small", "", "s"))),
    row("Volume", volume.element),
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
  const element = panel("Audio", absent, present, actions, back, files);
  const show = () => {
    const { track, former } = soundtrack;
    back.hidden = !former || former.track.id === track.id;
    back.textContent = `Put back ${former?.track.name}`;
    for (const part of [present, ...tools]) part.hidden = !track.name;
    absent.hidden = Boolean(track.name);
    name.textContent = track.name;
    offset.show(track.offset);
    volume.show(track.volume);
  };
  show();
  connection.on("audio", show);
  return Object.assign(element, { id: "audio", popover: "auto" });
}
