import type { Connection } from "../connection";
import { button, byId, setPressed } from "../ui/dom";
import type { TimelineRemote } from "./remote";

const MODES = [
  ["perform", "Perform", "Move the character live, and record takes"],
  ["pose", "Pose", "Pose the character on a timeline of keys"],
  ["deform", "Deform", "Bend a mesh that has no rig"],
] as const;

/** The header's choice of mode. It puts away a take or a clip. */
export function bindModeSwitch(connection: Connection, remote: TimelineRemote): void {
  for (const [mode, label, title] of MODES) {
    const choose = () => {
      const { transport, clip } = connection.latest;
      if (/playing|paused/.test(transport?.state ?? "") || (clip && clip.state !== "closed")) {
        connection.call("keyframe_recorder/stop");
      }
      remote.set({ mode });
    };
    const choice = button(label, choose, title);
    byId("modes").append(choice);
    remote.onChange(() => setPressed(choice, remote.state.mode === mode));
  }
}
