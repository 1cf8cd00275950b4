import type { Connection } from "../connection";
import type { Take } from "../generated";
import { el, hint, primary } from "../ui/dom";
import { Menu, numbers } from "../ui/menu";
import { ask, submit } from "./dialog";

const blendChoice = () =>
  new Menu<number>("Blend").show(numbers([0.1, 0.25, 0.5, 1, 2], " s"), 0.5);

export function askToJoin(connection: Connection, take: Take): void {
  const takes = connection.latest.project?.takes ?? [];
  const options = takes.map(({ id, name }): [number, string] => [id, name]);
  const at = takes.findIndex(({ id }) => id === take.id);
  const [before, after] = takes[at + 1] ? [take, takes[at + 1]] : [takes[at - 1] ?? take, take];
  const [first, then] = [
    new Menu<number>("First").show(options, before.id),
    new Menu<number>("Then").show(options, after.id),
  ];
  const blend = blendChoice();
  const find = new Menu<boolean>("Cut").show([
    [false, "As they are trimmed"],
    [true, "Where most alike"],
  ]);
  const problem = el("p", "note");
  const join = () =>
    submit(dialog, problem, (refused) => {
      const wish = { takes: [first.value, then.value], blend: blend.value, find: find.value };
      return connection.call("keyframe_recorder/join", wish, refused);
    });
  const dialog: HTMLDialogElement = ask(
    "Join takes",
    ...[first, then, blend, find].map((menu) => menu.row()),
    hint("A new take, in which the second carries on from where the first ends."),
    problem,
    primary("Join", join),
  );
}

export function askToCycle(connection: Connection, take: Take): void {
  const find = new Menu<boolean>("Loop").show([
    [false, "As it is trimmed"],
    [true, "Find the best part"],
  ]);
  const shortest = new Menu<number>("At least").show(numbers([0.5, 1, 2, 4, 8], " s"));
  const blend = blendChoice();
  const inPlace = new Menu<boolean>("Travel").show([
    [false, "Keep it"],
    [true, "In place"],
  ]);
  shortest.element.disabled = true;
  find.element.onchange = () => Object.assign(shortest.element, { disabled: !find.value });
  const problem = el("p", "note");
  const close = () =>
    submit(dialog, problem, (refused) => {
      const seam = { take: `${take.id}`, blend: blend.value, find: find.value };
      const wish = { ...seam, in_place: inPlace.value, shortest: shortest.value };
      return connection.call("keyframe_recorder/cycle", wish, refused);
    });
  const dialog: HTMLDialogElement = ask(
    "Close into a cycle",
    ...[find, shortest, blend, inPlace].map((menu) => menu.row()),
    hint(`A new take of ${take.name}, which ends as it begins.`),
    problem,
    primary("Make the cycle", close),
  );
}
