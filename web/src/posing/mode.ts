import { Group } from "three";
import type { Mode, Studio } from "../mode";
import { Lens } from "../scene/lens";
import { isOnControl, obey, type Shortcut } from "../ui/shortcuts";
import { Figure } from "./figure";
import { FingerKeys } from "./finger-keys";
import { Coach, helpPanel } from "./help";
import { KeySheet } from "./key-sheet";
import { Manipulator } from "./manipulator";
import { MotionPaths } from "./motion-paths";
import { OnionSkins } from "./onion-skins";
import { Pointers } from "./pointers";
import { PartPanel, posePanel, viewPanel } from "./pose-panels";
import type { TimelineRemote } from "./remote";
import { shortcuts } from "./shortcuts";
import { exportPanel, shotPanel } from "./shot-panel";
import { GrabSounds } from "./sounds";
import { timelinePanel } from "./timeline-panel";
import { Viewpoint } from "./viewpoint";

/** Posing the character on a timeline of keys. */
export function posingMode({ connection, stage, character }: Studio, remote: TimelineRemote): Mode {
  const figure = new Figure(character, new Lens(stage));
  const manipulator = new Manipulator(stage.canvas, figure, remote);
  const [viewpoint, sheet] = [new Viewpoint(stage, figure), new KeySheet(remote)];
  const onions = new OnionSkins(connection, character);
  const paths = new MotionPaths(connection, character);
  const pointers = new Pointers(connection, character);
  const [part, coach] = [new PartPanel(remote, figure), new Coach()];
  const groups = shortcuts(remote, manipulator, sheet, viewpoint);
  const fingers = new FingerKeys(connection, remote);
  groups.Keys.push(...fingers.shortcuts);
  const help = helpPanel(groups);
  const table: Shortcut[] = [...Object.values(groups).flat(), [["?"], "Shortcuts", help.open]];

  const hearKey = (event: KeyboardEvent) => {
    const { key } = event;
    if (manipulator.busy) manipulator.hearKey(event);
    else if (sheet.busy) /^(Escape|Enter)$/.test(key) && sheet.end(key === "Enter");
    else if (!isOnControl(event)) obey(event, table);
  };
  // The graph has let go by now, and keyed what was held.
  connection.onLink(() => manipulator.endAll(true));
  connection.on("rig", () => manipulator.endAll(true));

  let [visit, edited, played] = [new AbortController(), false, false];
  return {
    name: "pose",
    tools: [
      part.element,
      posePanel(remote),
      fingers.element,
      viewPanel(onions, paths, viewpoint, new GrabSounds(remote)),
    ],
    dock: [shotPanel(remote), exportPanel(remote), help.element],
    footer: timelinePanel(remote, sheet),
    overlay: new Group().add(onions, paths, pointers),
    enter() {
      visit = new AbortController();
      addEventListener("keydown", hearKey, { signal: visit.signal });
      manipulator.listen(visit.signal);
      stage.canvas.after(manipulator.handles.element, coach.element);
      viewpoint.enter();
    },
    leave() {
      visit.abort();
      sheet.end(false);
      manipulator.handles.element.remove();
      coach.element.remove();
      viewpoint.leave();
    },
    update(seconds) {
      const { held, playing, frame } = remote.state;
      if (!manipulator.busy && !held.length) viewpoint.update(seconds);
      for (const one of [onions, paths, pointers, part, sheet]) one.update();
      fingers.update(seconds);
      manipulator.update(pointers.hands);
      edited ||= held.length > 0;
      played ||= playing;
      const keys = remote.keys.length;
      coach.show({
        connected: connection.open,
        drag: manipulator.drag,
        keys,
        frame,
        edited,
        played,
      });
    },
  };
}
