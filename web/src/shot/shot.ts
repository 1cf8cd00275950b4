import type { Modes, Studio } from "../mode";
import { byId, el, iconButton } from "../ui/dom";
import { audioPanel } from "./audio-panel";
import { soundtrack } from "./soundtrack";
import { Speaker } from "./speaker";
import { askForVideo } from "./video";
import { paintWaveforms, waveform } from "./waveform";

const [BEHIND, AHEAD] = [1, 4]; // seconds that a performer is shown

/** The audio and the video, which every mode has. `update` is for each frame drawn. */
export function bindShot(studio: Studio, modes: Modes) {
  soundtrack.follow(studio.connection);
  const speaker = new Speaker(studio.connection);
  const panel = audioPanel(studio.connection, speaker);
  const audio = Object.assign(iconButton("audio", "Audio"), { id: "open-audio" });
  audio.popoverTargetElement = panel;
  const video = iconButton("video", "Save a video", () => askForVideo(studio, modes));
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
