// Selecting an actor on the stage, and the handles that move and rotate the selected one.
import { Matrix4, type Vector2, Vector3 } from "three";
import {
  actor,
  actors,
  isObject,
  posing,
  recording,
  select,
  showing,
  tool,
  transaction,
} from "../editor";
import type { Actor } from "../generated";
import { AXES } from "../posing/parts";
import { cast, stage } from "../studio";
import { layering } from "../timeline/arming";
import { running } from "../timeline/playhead";
import { el, svg } from "../ui/dom";
import { drag } from "../ui/gesture";
import { circle, dial, draw, put, RADIUS, slide } from "./dials";
import { isClick, Lens, pixelOf } from "./lens";
import { matrixOf, placementOf } from "./placements";

const STEEP = 0.25; // a view that looks down less than this cannot slide a thing over the floor

/** Given an actor's centre, gives a function from a pointer's move to a change of transform. */
type Motion = (centre: Vector3) => (from: Vector2, to: Vector2) => Matrix4;

/** Whether moving an actor makes a key: a prop or a camera, in Pose or once it has keys. */
export const isKeyed = (one: Actor): boolean =>
  isObject(one) &&
  (tool.value === "pose" ||
    one.tracks.some(({ strips }) => strips.some(({ source }) => source.type === "keys")));

const lens = new Lens(stage, stage.world);
const translation = (offset: Vector3) => new Matrix4().makeTranslation(offset);
const centreOf = (one: Actor) =>
  new Vector3().setFromMatrixPosition(isObject(one) ? cast.placeOf(one) : matrixOf(one.placement));

const along =
  (axis: Vector3): Motion =>
  (centre) => {
    const offset = slide(lens, centre, lens.towardsViewer(centre).projectOnPlane(axis).normalize());
    return (from, to) => translation(offset(from, to).projectOnVector(axis));
  };

const about =
  (axis: Vector3): Motion =>
  (centre) => {
    const angle = dial(lens, centre, axis);
    return (from, to) =>
      translation(centre)
        .multiply(new Matrix4().makeRotationAxis(axis, angle(from, to)))
        .multiply(translation(centre).invert());
  };

/** The centre handle's motion: over the floor for a character, and across the view otherwise. */
const freely: Motion = (centre) => {
  const [viewer, level] = [lens.towardsViewer(centre), !isObject(actor.value)];
  const offset = slide(lens, centre, level && viewer.z > STEEP ? AXES[2] : viewer);
  return (from, to) => translation(offset(from, to).multiply(new Vector3(1, 1, +!level)));
};

function handle<E extends HTMLElement | SVGElement>(element: E, motion: Motion): E {
  element.onpointerdown = (down) => {
    const one = actor.value;
    if (!one) return;
    const key = isKeyed(one);
    const [place, step] = [
      key ? cast.placeOf(one) : matrixOf(one.placement),
      motion(centreOf(one)),
    ];
    const { preview, commit, discard } = transaction("shot/place", { actor: `${one.id}`, key });
    let last = pixelOf(down);
    const move = (event: PointerEvent) => {
      preview(placementOf(place.premultiply(step(last, pixelOf(event)))));
      last = pixelOf(event);
    };
    drag(down, { move, end: () => commit(placementOf(place)), cancel: discard });
  };
  return element;
}

/** Two paths for each axis: a wide, invisible one that takes the pointer, and a visible one. */
const lines = (kind: string, motion: (axis: Vector3) => Motion) =>
  AXES.map((axis, at) => [
    handle(svg("path", `grip ${kind}-${at}`), motion(axis)),
    svg("path", `ring axis-${at}`),
  ]);

/** Adds the handles to the page. Call the returned function for each frame. */
export function bindPlacer(): () => void {
  const [rings, arrows, picture] = [lines("turn", about), lines("shift", along), svg("svg")];
  const knob = Object.assign(handle(el("i", "pivot"), freely), { title: "Drag to move the actor" });
  const element = el("div", "handles", picture, knob);
  picture.append(...rings.flat(), ...arrows.flat());
  stage.canvas.after(element);

  let pressed: Vector2 | undefined;
  stage.canvas.addEventListener("pointerdown", (event) => (pressed = pixelOf(event)));
  stage.canvas.addEventListener("click", (event) => {
    const clicked = pressed && isClick(pressed, event);
    const free = actors.value.length > 1 && stage.world.visible && !recording.value;
    const one = clicked && free && cast.under(new Lens(stage).ray(pixelOf(event)));
    if (one && one !== actor.value) select(one);
    pressed = undefined;
  });

  return () => {
    const one = actor.value;
    const calm =
      showing.value === "shot" && !running.value && !posing.value && !layering.value.armed?.length;
    const centre = one && calm && one.id !== cast.through.value ? centreOf(one) : undefined;
    element.hidden = !centre || lens.towardsViewer(centre).dot(lens.outwards) < 0.2;
    if (!centre || element.hidden) return;
    const reach = RADIUS / lens.pixelsPerMetre(centre);
    put(knob, lens.pixel(centre));
    AXES.forEach((axis, at) => {
      const arrow = [0.4, 1.55].map((fraction) =>
        lens.pixel(centre.clone().addScaledVector(axis, fraction * reach)),
      );
      for (const path of rings[at])
        draw(path, isObject(one) || at === 2 ? circle(lens, centre, axis) : []);
      for (const path of arrows[at]) draw(path, isObject(one) || at < 2 ? arrow : []);
    });
  };
}
