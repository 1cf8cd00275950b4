import type { Connection } from "../connection";
import type { TimelineRemote } from "../posing/remote";
import { COLOURS } from "../scene/colours";
import { isRecording, TakesRemote, timecode } from "../takes/remote";
import { ACCENT, MUTED, TEXT } from "./face";
import type { Page } from "./menu";
import type { Action } from "./poke-button";

type Content = Omit<Page, "urgent">;

/** The menu while posing. `moving` is a key that is being dragged. */
export function posingPage(
  remote: TimelineRemote,
  onionSkin: Action,
  controllers: boolean,
  moving?: { from: number; to: number },
): Content {
  const { state, keys, history } = remote;
  const { frame, fps, playing, floor_lock } = state;
  const seconds = state.length / fps;
  const lengthen = (by: number) => () =>
    remote.use("length", { seconds: Math.round(seconds) + by, stretch: true });
  const grab = controllers ? "Touch a part and pull the trigger" : "Pinch a part and move it";
  const next =
    keys.length > 1
      ? `Drag a dot to move its key. ${controllers ? "Squeeze" : "Pinch the air with both hands"} to move the world.`
      : `${grab}. Then poke a later time, and pose again.`;
  return {
    hint: moving ? `Moving the key at frame ${moving.from} to ${moving.to}` : next,
    readout: [`Frame ${frame}`, `${(frame / fps).toFixed(1)} / ${Number(seconds.toFixed(1))} s`],
    actions: [
      {
        label: "Previous",
        icon: "previous",
        act: () => remote.press("previous_key"),
        disabled: !frame,
      },
      {
        label: "Next",
        icon: "next",
        act: () => remote.press("next_key"),
        disabled: frame >= (keys.at(-1)?.frame ?? 0),
      },
      {
        label: playing ? "Pause" : "Play",
        icon: playing ? "pause" : "play",
        act: () => remote.togglePlaying(),
        on: playing,
      },
      { label: "Undo", icon: "undo", act: () => remote.press("undo"), disabled: !history.undo },
      { label: "Redo", icon: "redo", act: () => remote.press("redo"), disabled: !history.redo },
      {
        label: "Delete key",
        icon: "delete",
        act: () => remote.use("delete_keys", { frames: [frame] }),
        disabled: playing || !frame || !keys.some((key) => key.frame === frame),
      },
      { label: "Shorter", icon: "shorter", act: lengthen(-1), disabled: seconds < 1.5 },
      { label: "Longer", icon: "longer", act: lengthen(1) },
      {
        label: "Floor lock",
        icon: "lock",
        act: () => remote.set({ floor_lock: !floor_lock }),
        on: floor_lock,
      },
      { label: "Perform", icon: "strings", act: () => remote.set({ mode: "perform" }) },
      onionSkin,
    ],
  };
}

/** The menu while performing, or while a take or a clip has the stage. */
export function performingPage(
  connection: Connection,
  remote: TimelineRemote,
  controllers: boolean,
): Content {
  const recorder = new TakesRemote(connection);
  const { transport, project, controls, clip, calibration } = connection.latest;
  const { state = "idle", seconds = 0, automatic = false } = transport ?? {};
  const recording = isRecording(connection);
  const showing = !!recorder.open || (clip?.state ?? "closed") !== "closed";
  const take = recorder.open ?? project?.takes.at(-1);
  const calibrating = /^(relaxed|extended|bent)$/.test(calibration?.step ?? "");
  const leftHanded = controls?.body_hand === "left";
  const banners = {
    idle: calibrating
      ? { text: `Calibrating: fingers ${calibration?.step}`, colour: ACCENT }
      : { text: showing ? "A clip is open" : "Live", colour: MUTED },
    counting: { text: `Starting in ${Math.ceil(seconds)}`, colour: ACCENT },
    recording: { text: `Recording  ${timecode(seconds)}`, colour: COLOURS.right.getStyle() },
  };
  const pose = () => {
    if (showing) recorder.press("stop");
    remote.set({ mode: "pose" });
  };
  const [body, arms] = leftHanded ? ["left", "right"] : ["right", "left"];
  const advice = controllers
    ? "Put the controllers down: the marionette is worked with your fingers."
    : `Your ${body} hand moves the body and legs, and your ${arms} hand the arms.`;
  return {
    hint: (calibrating && calibration?.message) || advice,
    banner: banners[state as keyof typeof banners] ?? {
      text: `${take?.name ?? "Clip"}  ${timecode(seconds)}`,
      colour: TEXT,
    },
    readout: [`Takes: ${project?.takes.length ?? 0}`, ""],
    actions: [
      undefined,
      undefined,
      {
        label: recording ? "Stop" : "Record",
        icon: recording ? "stop" : "record",
        act: () => recorder.press(recording ? "stop" : "record"),
        on: recording,
        disabled: remote.state.mode === "pose",
      },
      { label: "Undo", icon: "undo", act: () => recorder.press("undo"), disabled: !project?.undo },
      {
        label: state === "playing" ? "Pause" : "Play take",
        icon: state === "playing" ? "pause" : "play",
        act: () => take && recorder.toggle(take),
        disabled: !take || recording,
      },
      { label: "Put away", icon: "close", act: () => recorder.press("stop"), disabled: !showing },
      {
        label: "To the mark",
        icon: "mark",
        act: () => connection.call("puppet_mapper/recentre"),
      },
      {
        label: "Hands-free",
        icon: "clock",
        act: () => connection.set("keyframe_recorder", { automatic: !automatic }),
        on: automatic,
      },
      {
        label: "Left-handed",
        icon: "swap",
        act: () => connection.set("puppet_mapper", { left_handed: !leftHanded }),
        on: leftHanded,
      },
      { label: "Pose", icon: "figure", act: pose, disabled: recording },
      {
        label: "Calibrate",
        icon: "hand",
        act: () =>
          connection.call(`hand_identifier/${calibrating ? "cancel_calibration" : "calibrate"}`),
        on: calibrating,
        disabled: recording,
      },
    ],
  };
}
