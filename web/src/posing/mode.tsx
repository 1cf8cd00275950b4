import { signal } from "@preact/signals";
import { Group } from "three";
import { edit, latest, online } from "../editor";
import type { Mode, Studio } from "../mode";
import { Lens } from "../scene/lens";
import { cursor, keys, selectedParts } from "../timeline/keys";
import { running } from "../timeline/playhead";
import { carryKeys, isOverSheet } from "../timeline/shortcuts";
import { coach } from "../ui/coach";
import { Buttons, mount, Panel, Segments, Toggle } from "../ui/controls";
import { addShortcuts } from "../ui/shortcuts";
import { toast } from "../ui/toast";
import { PoseBalance } from "./balance";
import { type Drag, Move, Rotate } from "./drag";
import { Figure } from "./figure";
import { LibraryPanel } from "./library";
import { Manipulator } from "./manipulator";
import { MotionPaths } from "./motion-paths";
import { chosenStretch } from "./offsets";
import { OnionSkins, onionDepth } from "./onion-skins";
import { PartPanel, PosePanel } from "./panels";
import { Pointers } from "./pointers";
import { GrabSounds } from "./sounds";
import { cancelFingers, held, keyFingers, keyingFingers, selected, togglePin } from "./state";
import { Viewpoint } from "./viewpoint";

/** The Pose tool, which poses the lead on its strip of keys. */
export function posingMode({ connection, stage, character }: Studio): Mode {
  const figure = new Figure(character, new Lens(stage));
  const [paths, balance] = [new MotionPaths(connection, character), new PoseBalance(character)];
  const [manipulator, viewpoint] = [
    new Manipulator(stage.canvas, figure, paths),
    new Viewpoint(stage, figure),
  ];
  const onions = new OnionSkins(connection, character);
  const pointers = new Pointers(connection, character);
  const [sounds, parts] = [new GrabSounds(), signal(figure.parts)];
  const ViewPanel = () => (
    <Panel title="View">
      <Segments
        label="Onion skin"
        title="Earlier keys in green, and later ones in violet"
        options={[
          [0, "Off"],
          [1, "1 key"],
          [2, "2 keys"],
        ]}
        value={onionDepth.value}
        set={(depth) => (onionDepth.value = depth)}
      />
      <Buttons>
        <Toggle
          of={paths}
          name="visible"
          title="Show the paths of the selected parts. Drag a point to change a path"
        >
          Paths
        </Toggle>
        <Toggle
          of={balance}
          name="visible"
          title="Show the centre of mass, which turns red when off balance"
        >
          Balance
        </Toggle>
      </Buttons>
      <Buttons>
        <Toggle
          of={viewpoint}
          name="turntable"
          title="Turn the stage slowly; the keys do not change"
        >
          Turntable
        </Toggle>
        <Toggle
          of={sounds}
          name="on"
          title="Play a sound when a tracked hand takes hold or lets go"
        >
          Sound
        </Toggle>
      </Buttons>
    </Panel>
  );
  // The graph has let go by now, and keyed what was held.
  connection.onLink(() => manipulator.endAll(true));
  connection.on("rig", () => manipulator.endAll(true));

  let [visit, edited, played] = [new AbortController(), false, false];
  addPosingShortcuts(manipulator, viewpoint, () => document.body.dataset.mode === "pose");
  return {
    name: "pose",
    tools: [
      mount(
        <>
          <PartPanel figure={figure} parts={parts} />
          <PosePanel />
          <LibraryPanel />
          <ViewPanel />
        </>,
      ),
    ],
    dock: [],
    overlay: new Group().add(onions, paths, pointers, balance),
    enter() {
      visit = new AbortController();
      manipulator.listen(visit.signal);
      stage.canvas.after(manipulator.handles.element);
      viewpoint.enter();
    },
    leave() {
      visit.abort();
      manipulator.handles.element.remove();
      viewpoint.leave();
    },
    update(seconds) {
      if (!manipulator.busy && !held.value.length) viewpoint.update(seconds);
      for (const one of [onions, paths, pointers, balance]) one.update();
      manipulator.update(pointers.hands);
      parts.value = figure.parts;
      edited ||= held.value.length > 0;
      played ||= running.value;
      coach.value = online.value ? balance.words || advice(manipulator.drag, edited, played) : "";
    },
  };
}

/** The advice over the stage: a newcomer's next step, or what the keys do in a drag. */
function advice(drag: Drag | undefined, edited: boolean, played: boolean): string {
  const count = keys.value.length;
  if (drag instanceof Move)
    return "[Wheel] depth  [Shift+Wheel] twist  [X][Y][Z] axis  [Esc] cancel";
  if (drag) return "[X][Y][Z] axis  [Esc] cancel";
  if (chosenStretch()) return "Drag a part to offset it over the whole range.";
  const chosen = latest.timeline?.selected_keys ?? [];
  if (chosen[0] <= cursor.value && cursor.value <= (chosen.at(-1) ?? -1))
    return `A drag or a paste changes all ${chosen.length} selected keys.`;
  if (count > 1)
    return played || count > 3 ? "" : "Press [Space] to play. Drag a key to change the timing.";
  if (edited && !cursor.value) return "Now click a later frame on the ruler, and pose again.";
  return "Drag any part of the character. Letting go makes a key.";
}

/** Adds the posing shortcuts, which follow Blender's where it has one. */
function addPosingShortcuts(
  manipulator: Manipulator,
  viewpoint: Viewpoint,
  when: () => boolean,
): void {
  const begin = (kind: typeof Move | typeof Rotate) =>
    manipulator.begin(kind) || toast("Click a part first");
  const closeIn = () => {
    const joint = selected.value.at(-1);
    return joint === undefined ? viewpoint.lookFrom() : viewpoint.closeOn(joint);
  };
  addShortcuts("Posing", () => when() && !isOverSheet(), [
    [["Click", "Shift+Click"], "Select a part; add a part"],
    [
      ["G", "R"],
      "Move, rotate the part",
      () => carryKeys(false) || begin(Move),
      () => begin(Rotate),
    ],
    [["Alt+R", "Alt+G"], "Reset the part", () => edit("timeline/reset")],
    [["P"], "Pin or unpin the part", togglePin],
    [
      ["Ctrl+C", "Ctrl+V"],
      "Copy, paste the pose",
      () => edit("timeline/copy"),
      () => edit("timeline/paste", { parts: selectedParts() }),
    ],
    [
      ["Shift+Ctrl+V"],
      "Paste the pose flipped",
      () => edit("timeline/paste", { parts: selectedParts(), flipped: true }),
    ],
    [["Ctrl+M"], "Mirror the pose", () => edit("timeline/mirror")],
    [["H"], "Key fingers from your hand", keyFingers],
    [["."], "Zoom to the part", closeIn],
    [["Home"], "Show the whole character", () => viewpoint.lookFrom()],
  ]);
  addShortcuts("While moving", when, [
    [["Wheel"], "Nearer or farther"],
    [["Shift+Wheel"], "Twist the limb"],
    [["X", "Y", "Z"], "Lock to an axis"],
    [["Shift+X", "Shift+Y", "Shift+Z"], "Lock to the other two"],
    [["Enter"], "Finish"],
    [["Escape", "Right click"], "Cancel"],
  ]);
  addShortcuts("Keying fingers", () => keyingFingers.value, [
    [["Escape"], "Cancel", cancelFingers],
  ]);
}
