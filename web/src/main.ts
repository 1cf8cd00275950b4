import { Connection } from "./connection";
import { performMode } from "./perform/mode";
import { Character } from "./scene/character";
import { Stage } from "./scene/stage";
import { bindCharacterPicker } from "./ui/character-picker";
import { byId } from "./ui/dom";
import { bindStatus } from "./ui/status";
import { toast } from "./ui/toast";
import { bindViews } from "./ui/views";

const connection = new Connection();
const stage = new Stage(byId<HTMLCanvasElement>("stage"));
const character = new Character();
const mode = performMode({ connection, stage, character });

stage.world.add(character.object);
stage.scene.add(mode.overlay);
byId("tools").append(...mode.tools);
byId("dock").append(...mode.dock);
bindStatus(connection);
bindViews(connection, stage);
bindCharacterPicker(connection);

connection.on("notice", ({ text }) => toast(text));
connection.on("rig", async (rig) => {
  try {
    if (!(await character.load(rig))) return;
    stage.fit(character.height);
    document.body.dataset.character = rig.name;
  } catch (error) {
    toast(`${rig.name} cannot be shown: ${error instanceof Error ? error.message : error}`);
  }
});
connection.connect();

stage.animate((seconds) => {
  connection.requestUpdate();
  character.show(connection.latest.pose);
  mode.update(seconds);
});
