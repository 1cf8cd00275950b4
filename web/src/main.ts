import { Connection } from "./connection";
import { pollGamepad } from "./gamepad";
import { performMode } from "./perform/mode";
import { Cast, dress } from "./scene/cast";
import { Character } from "./scene/character";
import { Stage } from "./scene/stage";
import { bindTakeList } from "./takes/list";
import { bindTransport } from "./takes/transport";
import { bindCharacterPicker } from "./ui/character-picker";
import { byId } from "./ui/dom";
import { bindStatus } from "./ui/status";
import { toast } from "./ui/toast";
import { bindViews } from "./ui/views";

const connection = new Connection(new URLSearchParams(location.search).get("puppet") ?? "");
const stage = new Stage(byId<HTMLCanvasElement>("stage"));
const character = new Character();
const studio = { connection, stage, character };
const mode = performMode(studio);
const cast = new Cast(studio);

stage.scene.add(character.object, mode.overlay);
byId("tools").append(...mode.tools);
byId("dock").append(...mode.dock);
bindStatus(connection);
bindViews(studio);
bindCharacterPicker(connection);
bindTakeList(connection);
bindTransport(connection);
pollGamepad(connection);

connection.on("notice", ({ text }) => toast(text));
dress(character, connection, (rig) => {
  document.body.dataset.character = rig.name;
});
connection.connect();

stage.animate((seconds) => {
  connection.requestUpdate();
  character.show(connection.latest.pose);
  mode.update(seconds);
  cast.update(seconds);
});
