// What the VR menu shows and does, while posing and while performing.
import {
  actor,
  actors,
  call,
  chooseTool,
  clipOpen,
  edit,
  latest,
  recording,
  select,
  set,
  showing,
  shownTake,
  toggleRecording,
  tool,
  transportState,
  undoOrRedo,
} from "../editor";
import { COLOURS } from "../scene/colours";
import { cursor, keyed, keys } from "../timeline/keys";
import { jumpToMark } from "../timeline/panel";
import { frame, playhead, running, span, togglePlaying } from "../timeline/playhead";
import { rounded, timecode } from "../ui/words";
import type { Page } from "./menu";
import type { Action } from "./poke-button";
import { ACCENT, MUTED } from "./sign";

type Content = Omit<Page, "urgent">;

const readout = (): Page["readout"] => [
  `Frame ${frame.value}`,
  `${playhead.value.toFixed(1)} / ${rounded(span.value[1], 1)} s`,
];
const play = (label: string): Action => ({
  label: running.value && !recording.value ? "Pause" : label,
  icon: running.value ? "pause" : "play",
  act: togglePlaying,
  on: running.value,
  disabled: recording.value,
});
const history = (way: "undo" | "redo", label: string): Action => ({
  label,
  icon: way,
  act: () => undoOrRedo(way),
  disabled: !latest.project?.[way],
});

/** The button that selects the next character, if there is another. */
function nextActor(): Action | undefined {
  const characters = actors.value.filter(({ kind }) => kind === "character");
  const next =
    characters[(characters.findIndex(({ id }) => id === actor.value?.id) + 1) % characters.length];
  if (!next || next === actor.value) return undefined;
  return { label: "Next actor", icon: "swap", act: () => select(next), disabled: recording.value };
}

/** The menu while posing. `moving` is a key that is being dragged. */
export function posingPage(
  onionSkin: Action,
  controllers: boolean,
  moving?: { from: number; to: number },
): Content {
  const { length = 0, fps = 24, floor_lock } = latest.timeline ?? {};
  const [seconds, at] = [length / fps, cursor.value];
  const lengthen = (by: number) => () =>
    edit("timeline/length", { seconds: Math.round(seconds) + by, stretch: true });
  const grab = controllers ? "Touch a part and pull the trigger" : "Pinch a part and move it";
  const next =
    keys.value.length > 1
      ? `Drag a dot to move its key. ${controllers ? "Squeeze" : "Pinch the air with both hands"} to move the world.`
      : `${grab}. Then poke a later time, and pose again.`;
  return {
    hint: moving ? `Moving the key at frame ${moving.from} to ${moving.to}` : next,
    readout: readout(),
    actions: [
      { label: "Previous", icon: "previous", act: () => jumpToMark(-1), disabled: at <= 0 },
      {
        label: "Next",
        icon: "next",
        act: () => jumpToMark(1),
        disabled: at >= (keys.value.at(-1)?.frame ?? 0),
      },
      play("Play"),
      history("undo", "Undo"),
      history("redo", "Redo"),
      {
        label: "Delete key",
        icon: "delete",
        act: () => keyed.value?.remove([at]),
        disabled: running.value || !at || !keys.value.some((key) => key.frame === at),
      },
      { label: "Shorter", icon: "shorter", act: lengthen(-1), disabled: seconds < 1.5 },
      { label: "Longer", icon: "longer", act: lengthen(1) },
      {
        label: "Floor lock",
        icon: "lock",
        act: () => set({ floor_lock: !floor_lock }),
        on: floor_lock,
      },
      { label: "Perform", icon: "strings", act: () => chooseTool("perform") },
      onionSkin,
    ],
  };
}

/** The menu while performing. It has a timeline while a shot, a take or a clip is shown. */
export function performingPage(controllers: boolean): Content {
  const { transport, project, controls, calibration } = latest;
  const { seconds = 0, automatic = false } = transport ?? {};
  const [isLive, takes] = [showing.value === "live" && !clipOpen.value, project?.takes.length ?? 0];
  const calibrating = /^(relaxed|extended|bent)$/.test(calibration?.step ?? "");
  const leftHanded = controls?.body_hand === "left";
  const banners: Record<string, Page["banner"]> = {
    counting: { text: `Starting in ${Math.ceil(seconds)}`, colour: ACCENT },
    recording: { text: `Recording  ${timecode(seconds)}`, colour: COLOURS.right.getStyle() },
  };
  const live = calibrating
    ? { text: `Calibrating: fingers ${calibration?.step}`, colour: ACCENT }
    : { text: "Live", colour: MUTED };
  const [body, arms] = leftHanded ? ["left", "right"] : ["right", "left"];
  const advice = controllers
    ? "Put the controllers down: the marionette is worked with your fingers."
    : `Your ${body} hand moves the body and legs, and your ${arms} hand the arms.`;
  const inShot =
    showing.value === "shot" &&
    !recording.value &&
    `Record performs ${actor.value?.name} while the others play.`;
  return {
    hint: (calibrating && calibration?.message) || inShot || shownTake.value?.name || advice,
    banner: banners[transportState.value] ?? (isLive ? live : undefined),
    readout: isLive || recording.value ? [`Takes: ${takes}`, ""] : readout(),
    actions: [
      {
        label: "Shot",
        icon: "shot",
        act: () => edit("shot/open"),
        on: showing.value === "shot",
        disabled: recording.value,
      },
      nextActor(),
      {
        label: recording.value ? "Stop" : "Record",
        icon: recording.value ? "stop" : "record",
        act: toggleRecording,
        on: recording.value,
        disabled: tool.value === "pose",
      },
      history("undo", "Undo"),
      play(showing.value === "shot" || !takes ? "Play shot" : "Play take"),
      {
        label: "Put away",
        icon: "close",
        act: () => edit("stop"),
        disabled: isLive || recording.value,
      },
      { label: "To the mark", icon: "mark", act: () => call("puppet_mapper/recentre") },
      {
        label: "Hands-free",
        icon: "clock",
        act: () => set({ automatic: !automatic }),
        on: automatic,
      },
      {
        label: "Left-handed",
        icon: "swap",
        act: () => call("puppet_mapper/set_parameters_atomically", { left_handed: !leftHanded }),
        on: leftHanded,
      },
      { label: "Pose", icon: "figure", act: () => chooseTool("pose"), disabled: recording.value },
      {
        label: "Calibrate",
        icon: "hand",
        act: () => call(`hand_identifier/${calibrating ? "cancel_calibration" : "calibrate"}`),
        on: calibrating,
        disabled: recording.value,
      },
    ],
  };
}
