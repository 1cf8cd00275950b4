import { clipMode } from "./clip/mode";
import { ClipRemote } from "./clip/remote";
import { Connection } from "./connection";
import { deformMode } from "./deform/mode";
import { pollGamepad } from "./gamepad";
import { layersMode } from "./layers/mode";
import { Modes } from "./mode";
import { performMode } from "./perform/mode";
import { posingMode } from "./posing/mode";
import { TimelineRemote } from "./posing/remote";
import { bindModeSwitch } from "./posing/switch";
import { Cast, dress } from "./scene/cast";
import { Character } from "./scene/character";
import { Stage } from "./scene/stage";
import { bindShot } from "./shot/shot";
import { withSchemes } from "./strings/mode";
import { onStep } from "./takes/history";
import { bindTakeList } from "./takes/list";
import { bindTransport } from "./takes/transport";
import { byId } from "./ui/dom";
import { Downloads } from "./ui/downloads";
import { bindFilePicker } from "./ui/file-picker";
import { bindStatus } from "./ui/status";
import { toast } from "./ui/toast";
import { bindViews } from "./ui/views";
import { bindVr } from "./xr/vr";

const connection = new Connection(new URLSearchParams(location.search).get("puppet") ?? "");
const stage = new Stage(byId<HTMLCanvasElement>("stage"));
const character = new Character();
const studio = { connection, stage, character };
const downloads = new Downloads(connection);
const clip = new ClipRemote(connection, downloads);
const timeline = new TimelineRemote(connection, downloads);
const [performing, reducing] = [withSchemes(performMode(studio), studio), clipMode(studio, clip)];
const posing = posingMode(studio, timeline);
const deforming = deformMode(studio);
const layering = layersMode(studio, performing, downloads);
const modes = new Modes(stage, performing);
const cast = new Cast(studio);
const updateVr = bindVr(studio, timeline, posing);

stage.scene.add(character.object);
const chooseMode = () => {
  const live = connection.latest.transport?.layering ? layering : performing;
  const working = timeline.state.mode === "deform" ? deforming : live;
  modes.use(clip.open ? reducing : timeline.posing ? posing : working);
};
clip.onChange(chooseMode);
timeline.onChange(chooseMode);
connection.on("transport", chooseMode);
bindModeSwitch(connection, timeline);
bindStatus(connection);
bindViews(studio);
bindFilePicker(connection);
const shot = bindShot(studio, modes);
bindTakeList(connection, downloads, shot.askForVideo);
bindTransport(connection);
pollGamepad(connection);

connection.on("notice", ({ text }) => toast(text));
onStep(connection, toast);
dress(character, connection, (rig) => {
  document.body.dataset.character = rig.name;
});
connection.connect();

stage.animate((seconds, frame) => {
  connection.requestUpdate();
  character.show(connection.latest.pose);
  modes.present.update(seconds);
  cast.update(seconds);
  shot.update();
  updateVr(seconds, frame);
});
