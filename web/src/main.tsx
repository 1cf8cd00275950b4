// The studio's entry point: it puts the views in the page, picks the mode, and runs each frame.

import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { Group } from "three";
import { Prompter } from "./audio/waveform";
import { clipMode } from "./clip/mode";
import { deformMode } from "./deform/mode";
import { CameraPreview } from "./devices/preview";
import {
  bending,
  clipOpen,
  connection,
  online,
  onUndoOrRedo,
  posing,
  showing,
  tool,
  transportState,
} from "./editor";
import { pollGamepad } from "./gamepad";
import { Inspector } from "./inspector/inspector";
import { Outliner } from "./inspector/outliner";
import { type Mode, Modes } from "./mode";
import { performMode } from "./perform/mode";
import { posingMode } from "./posing/mode";
import { RolesMode } from "./roles/mode";
import { editingRoles, editRoles } from "./roles/switch";
import { followRig } from "./scene/follow-rig";
import { Guests } from "./scene/guests";
import { bindPlacer } from "./scene/placer";
import { withSchemes } from "./strings/mode";
import { cast, character, stage, studio } from "./studio";
import { TimelinePanel } from "./timeline/panel";
import { advancePlayhead } from "./timeline/playhead";
import { addTimelineShortcuts } from "./timeline/shortcuts";
import { Coach, CountDown, coach } from "./ui/coach";
import { byId } from "./ui/dom";
import { DropZones, listenForFiles } from "./ui/files";
import { Guide } from "./ui/guide";
import { Header } from "./ui/header";
import { announceJobs, RunningJobs } from "./ui/jobs";
import { listenForShortcuts } from "./ui/shortcuts";
import { Alarm, Status } from "./ui/status";
import { toast } from "./ui/toast";
import { bindViews, ViewButtons } from "./ui/views";
import { refusal } from "./ui/words";
import { bindVr } from "./xr/vr";

addTimelineShortcuts();
bindViews();
const performing = withSchemes(performMode(studio), studio);
const [reducing, posingCharacter, deforming] = [
  clipMode(studio),
  posingMode(studio),
  deformMode(studio),
];
const correcting = new RolesMode(studio, () => editRoles(false));
const placing: Mode = {
  name: "place",
  tools: [],
  dock: [],
  overlay: new Group(),
  update: () => (coach.value = "Go to a frame, and drag the handles. Letting go makes a key."),
};
const modes = new Modes(stage, performing);
const [guests, updatePlacer, updateVr] = [
  new Guests(studio),
  bindPlacer(),
  bindVr(studio, posingCharacter),
];

function modeNow(): Mode {
  if (editingRoles.value) return correcting;
  if (clipOpen.value) return reducing;
  if (bending.value) return deforming;
  if (tool.value !== "pose" || showing.value === "take") return performing;
  return posing.value ? posingCharacter : placing;
}

const views = {
  header: <Header />,
  "view-buttons": <ViewButtons />,
  notices: (
    <>
      <Alarm />
      <Prompter />
      <Guide />
      <Coach />
      <CountDown />
    </>
  ),
  lists: (
    <>
      <Outliner />
      <Inspector />
    </>
  ),
  "source-status": (
    <>
      <CameraPreview />
      <Status />
    </>
  ),
  jobs: <RunningJobs />,
  footer: <TimelinePanel />,
  zones: <DropZones />,
};
for (const [id, view] of Object.entries(views)) render(view, byId(id));
stage.gate = byId("gate");
computed(modeNow).subscribe((mode) => {
  coach.value = "";
  modes.use(mode);
});
effect(() => {
  Object.assign(document.body.dataset, {
    transport: transportState.value,
    showing: showing.value,
    online: online.value,
  });
});
listenForShortcuts();
listenForFiles();
announceJobs();
pollGamepad(connection, toast);
connection.on("notice", ({ text }) => toast(refusal(text)));
onUndoOrRedo(toast);
followRig(character, connection, (rig) => {
  document.body.dataset.character = rig.name;
});
connection.connect();

stage.animate((seconds, frame) => {
  connection.requestUpdate();
  advancePlayhead();
  cast.update();
  modes.present.update(seconds);
  guests.update(seconds);
  updatePlacer();
  updateVr(seconds, frame);
});
