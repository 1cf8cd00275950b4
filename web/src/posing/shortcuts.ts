import type { Shortcut } from "../ui/shortcuts";
import { toast } from "../ui/toast";
import { Move, Turn } from "./drag";
import type { KeySheet } from "./key-sheet";
import type { Manipulator } from "./manipulator";
import { togglePin } from "./pose-panels";
import type { TimelineRemote } from "./remote";
import { INTERPOLATIONS } from "./timeline-panel";
import type { Viewpoint } from "./viewpoint";

const STEP = Math.PI / 12;

/** Blender's, where it has one. */
export function shortcuts(
  remote: TimelineRemote,
  manipulator: Manipulator,
  sheet: KeySheet,
  viewpoint: Viewpoint,
): Record<string, Shortcut[]> {
  const { selection } = sheet;
  const begin = (kind: typeof Move | typeof Turn) =>
    manipulator.begin(kind) || toast("Click a part first");
  const step = (frames: number) => () => remote.seek(remote.state.frame + frames);
  const look = (azimuth: number, rise?: number) => () => viewpoint.lookFrom(azimuth, rise);
  const nextKind = () => {
    // A key too new to have been heard of is like the one before it.
    const key =
      selection.targets[0] ?? selection.keys.findLast(({ frame }) => frame < remote.state.frame);
    const at = (INTERPOLATIONS as string[]).indexOf(key?.interpolation);
    selection.interpolate(INTERPOLATIONS[(at + 1) % INTERPOLATIONS.length]);
  };
  const closeIn = () => {
    const joint = remote.state.selected.at(-1);
    if (joint === undefined) viewpoint.lookFrom();
    else viewpoint.closeOn(joint);
  };
  const home = () => {
    sheet.showAll();
    viewpoint.lookFrom();
  };
  return {
    Posing: [
      [["Click", "Shift+Click"], "Select a part, or one more"],
      [["G"], "Move it", () => sheet.begin(false) || begin(Move)],
      [["R"], "Rotate it", () => begin(Turn)],
      [["Alt+R", "Alt+G"], "Reset it", () => remote.use("reset", {})],
      [["P"], "Pin it, or free it", () => togglePin(remote)],
      [
        ["Ctrl+C", "Ctrl+V"],
        "Copy, paste the pose",
        () => remote.press("copy"),
        () => remote.use("paste", {}),
      ],
      [["Shift+Ctrl+V"], "Paste it flipped", () => remote.use("paste", { flipped: true })],
      [["Ctrl+M"], "Mirror it", () => remote.use("mirror", {})],
      [
        ["Ctrl+Z", "Shift+Ctrl+Z"],
        "Undo, redo",
        () => remote.press("undo"),
        () => remote.press("redo"),
      ],
    ],
    "While moving": [
      [["Wheel"], "Nearer or farther"],
      [["Shift+Wheel"], "Twist the limb"],
      [["X", "Y", "Z"], "Hold to an axis"],
      [["Shift+Z"], "Move level with the floor"],
      [["Esc", "Right click"], "Put it back"],
    ],
    Keys: [
      [["I"], "Add a key", () => remote.use("key", {})],
      [["X", "Delete", "Backspace"], "Delete keys", () => selection.delete()],
      [
        ["A", "Alt+A"],
        "Select all, none",
        () => selection.choose(selection.keys.map(({ frame }) => frame)),
        () => selection.choose([]),
      ],
      [["Drag"], "Move keys, or box them"],
      [["Alt+Drag"], "Move a copy"],
      [["G"], "Over the timeline: move keys"],
      [["Shift+D"], "Duplicate keys", () => sheet.begin(true) || selection.duplicateAtCursor()],
      [["T"], "Next interpolation", nextKind],
    ],
    Time: [
      [["Space"], "Play, pause", () => remote.togglePlaying()],
      [["←", "→"], "A frame back, on", step(-1), step(1)],
      [
        ["↓", "↑"],
        "Previous, next key",
        () => remote.press("previous_key"),
        () => remote.press("next_key"),
      ],
      [["Shift+←", "Shift+→"], "Start, end", step(-Infinity), step(Infinity)],
      [["Wheel", "Shift+Wheel"], "Zoom, pan the ruler"],
    ],
    View: [
      [["1", "3", "7"], "Front, side, top", look(0), look(Math.PI / 2), look(0, 50)],
      [["4", "6"], "Turn the stage", () => viewpoint.orbit(-STEP), () => viewpoint.orbit(STEP)],
      [["9"], "The other side", () => viewpoint.orbit(Math.PI)],
      [["."], "Close on the part", closeIn],
      [["Home"], "Show everything", home],
    ],
  };
}
