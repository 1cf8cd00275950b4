// The page for streaming software: only the actors, on a clear background. It changes nothing.

import { MathUtils } from "three";
import { Connection } from "./connection";
import { FollowCamera } from "./perform/follow-camera";
import { Actors } from "./scene/actors";
import { Character } from "./scene/character";
import { followRig } from "./scene/follow-rig";
import { Guests } from "./scene/guests";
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
const studio = { connection, stage, character };
const [actors, guests] = [new Actors(studio), new Guests(studio)];
const follower = new FollowCamera(stage, character);

stage.hideScenery();
stage.following = query.get("follow") !== "false";
stage.magnify(number("zoom", 1.15, 0.2, 8));
stage.lookFrom(MathUtils.degToRad(number("angle", 0, -360, 360)));
followRig(character, connection, (rig) => {
  document.body.dataset.character = rig.name;
  if (query.get("frame") === "face") stage.closeUp(...character.portrait());
});
connection.connect();

stage.animate((seconds) => {
  connection.requestUpdate();
  actors.update();
  follower.update(connection.latest.controls, seconds);
  guests.update(seconds);
});
