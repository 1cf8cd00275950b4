import { Group } from "three";
import type { Mode, Studio } from "../mode";
import { hipsOf } from "../protocol";
import { KeyLane } from "../timeline/key-lane";
import { Timeline } from "../timeline/timeline";
import { comparePanel } from "./compare-panel";
import { bindContacts } from "./contact-tools";
import { exportPanel } from "./export-panel";
import { Ghost } from "./ghost";
import { keysPanel } from "./keys-panel";
import { LineOfAction } from "./line-of-action";
import { ClipPlayhead } from "./playhead";
import type { ClipRemote } from "./remote";
import { sourcePanel } from "./source-panel";

const GUIDES: Record<string, string> = {
  optimal: "Error",
  "mutual-information": "Information",
  "line-of-action": "Boldness",
};

/** Reducing a clip or a take to a few keys. */
export function clipMode(studio: Studio, remote: ClipRemote): Mode {
  const { connection, character, stage } = studio;
  const playhead = new ClipPlayhead(connection);
  const [timeline, ghost, line] = [
    new Timeline(playhead),
    new Ghost(studio),
    new LineOfAction(character),
  ];
  const keys = new KeyLane(timeline);
  bindContacts(connection, remote, timeline);
  remote.onChange(() => Object.assign(timeline.element, { hidden: !remote.result }));
  remote.onResult(({ duration, report, curve, line_of_action }) => {
    timeline.show(duration, report.key_times);
    const limit = report.method === "optimal" ? report.tolerance_mm : undefined;
    keys.show(report.key_times, { name: GUIDES[report.method], values: curve, limit });
    line.weights = line_of_action;
  });
  return {
    name: "clip",
    tools: [keysPanel(remote, (seconds) => playhead.seek(seconds)), comparePanel(ghost, line)],
    dock: [sourcePanel(remote), exportPanel(remote)],
    footer: timeline.element,
    overlay: new Group().add(ghost, line),
    update(seconds) {
      const hips = character.place(hipsOf(character.rig));
      const middle = hips?.sub(character.object.position).addScaledVector(ghost.apart, 0.5);
      if (middle && remote.result) stage.follow(middle, seconds);
      ghost.update();
      line.update();
      timeline.update();
    },
    leave: () => stage.goHome(),
  };
}
