// The one stage, with the lead character and the other actors on it.
import { connection } from "./editor";
import { Actors } from "./scene/actors";
import { Character } from "./scene/character";
import { Stage } from "./scene/stage";
import { byId } from "./ui/dom";

export const stage = new Stage(byId<HTMLCanvasElement>("stage"));
export const character = new Character();
export const studio = { connection, stage, character };
export const cast = new Actors(studio);
