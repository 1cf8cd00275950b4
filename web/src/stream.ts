// The characters alone, over nothing, for streaming software. It tells the graph nothing.
import { MathUtils } from "three";
import { Connection } from "./connection";
import { Escort } from "./perform/escort";
import { Puppeteer } from "./perform/puppeteer";
import { Cast, dress } from "./scene/cast";
import { Character } from "./scene/character";
import { Stage } from "./scene/stage";
import { byId } from "./ui/dom";

const query = new URLSearchParams(location.search);
const number = (name: string, usual: number, least: number, most: number) => {
  const given = Number.parseFloat(query.get(name) ?? "");
  return Number.isFinite(given) ? MathUtils.clamp(given, least, most) : usual;
};

const connection = new Connection(query.get("puppet") ?? "");
const stage = new Stage(byId<HTMLCanvasElement>("stage"));
const character = new Character();
const cast = new Cast({ connection, stage, character });
const escort = new Escort(stage, character);

stage.scene.add(character.object);
stage.strip();
stage.following = query.get("follow") !== "false";
stage.magnify(number("zoom", 1.15, 0.2, 8));
stage.lookFrom(MathUtils.degToRad(number("angle", 0, -360, 360)));
dress(character, connection, (rig) => {
  document.body.dataset.character = rig.name;
});
connection.connect();

stage.animate((seconds) => {
  connection.requestUpdate();
  character.show(connection.latest.pose);
  escort.update(connection.latest.controls, seconds);
  cast.update(seconds);
  for (const child of stage.scene.children) child.visible &&= !(child instanceof Puppeteer);
});
