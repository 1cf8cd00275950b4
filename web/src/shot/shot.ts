import type { Modes, Studio } from "../mode";
import { button, byId, el } from "../ui/dom";
import { audioPanel } from "./audio-panel";
import { soundtrack } from "./soundtrack";
import { Speaker } from "./speaker";
import { askForVideo } from "./video";
import { paintWaveforms, waveform } from "./waveform";

const [BEHIND, AHEAD] = [1, 4]; // seconds that a performer is shown
const NOTE = "M6 2.5 14 1v9.5A2.25 2.25 0 1 1 12.5 8.4V4.3l-5 .95V12A2.25 2.25 0 1 1 6 9.9z";
const CAMERA =
  "M2 3.5h8a1 1 0 0 1 1 1v2l4-2.5v8l-4-2.5v2a1 1 0 0 1-1 1H2a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1z";

/** The audio and the video, which every mode has. `update` is for each frame drawn. */
export function bindShot(studio: Studio, modes: Modes) {
  soundtrack.follow(studio.connection);
  const speaker = new Speaker(studio.connection);
  const panel = audioPanel(studio.connection, speaker);
  const audio = tool("open-audio", "Audio", NOTE, () => {});
  audio.popoverTargetElement = panel;
  const video = tool("save-video", "Save a video", CAMERA, () => askForVideo(studio, modes));
  const tools = Object.assign(el("nav", "", audio, video, panel), { id: "shot" });
  byId("side").before(tools);

  const coming = waveform(() => {
    const place = speaker.playhead.at(performance.now());
    return [place - BEHIND, place + AHEAD];
  });
  const prompter = Object.assign(el("div", "panel", coming), { id: "prompter" });
  prompter.style.setProperty("--now", `${(100 * BEHIND) / (BEHIND + AHEAD)}%`);
  byId("count").before(prompter);
  return { update: paintWaveforms, askForVideo: () => askForVideo(studio, modes) };
}

function tool(id: string, name: string, icon: string, press: () => void): HTMLButtonElement {
  const element = Object.assign(button("", press, name), {
    id,
    className: "icon",
    ariaLabel: name,
  });
  element.style.setProperty("--icon", `path("${icon}")`);
  return element;
}
