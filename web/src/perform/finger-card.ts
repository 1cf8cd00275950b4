import type { Connection } from "../connection";
import type { Controls } from "../generated";
import { FINGERS, type Hand, otherSide, SIDES, type Side } from "../protocol";
import { fingerColour } from "../scene/colours";
import { setText } from "../ui/children";
import { el } from "../ui/dom";
import { capitalised } from "../ui/words";
import { paceSliders } from "./pace-sliders";
import { otherHandJob } from "./style-card";

const TITLES = new Map([
  ["marionette", "Strings"],
  ["walk", "Walking"],
  ["arms", "Two arms"],
]);

/** Which finger does what from this side of the character, with each one's flexion. */
export function fingerCard(connection: Connection): HTMLElement {
  const card = el("section", "panel");
  card.id = "finger-card";
  let sections: ReturnType<typeof handSection>[] = [];
  const pace = paceSliders(connection);
  const details = el("div");
  card.append(details, pace);
  const showHands = () => {
    const { hands = [] } = connection.latest;
    for (const { side, show } of sections) show(hands.find((hand) => hand.side === side));
  };
  const show = () => {
    const { controls, rig } = connection.latest;
    if (!controls) return;
    card.hidden = !TITLES.has(controls.scheme);
    pace.hidden = controls.scheme !== "arms";
    const body = controls.body_hand;
    sections = [body, otherSide(body)].map((side) => handSection(side, controls, !rig?.problem));
    const title = el(
      "h2",
      "",
      TITLES.get(controls.scheme) ?? "",
      el("span", "", `from the ${controls.view}`),
    );
    details.replaceChildren(title, ...sections.map(({ element }) => element));
    showHands();
  };
  for (const channel of ["controls", "rig"] as const) connection.on(channel, show);
  connection.on("hands", showHands);
  return card;
}

function handSection(side: Side, controls: Controls, isHumanoid: boolean) {
  const holdsBody = side === controls.body_hand;
  const state = el("small");
  const palmJobs = isHumanoid ? palmJobsOf(side, controls) : creatureJobs(holdsBody);
  const fingers = (controls.scheme === "arms" || !isHumanoid ? [] : SIDES)
    .map((limb) => {
      const finger = controls.fingers[`${limb}${holdsBody ? "Foot" : "Hand"}`];
      const bar = el("i");
      const job = `${capitalised(limb)} ${holdsBody ? "leg" : "arm"}`;
      const row = el(
        "div",
        "job",
        el("span", "", capitalised(finger)),
        el("span", "", job),
        el("span", "gauge", bar),
      );
      return { index: FINGERS.indexOf(finger), bar, row };
    })
    .sort((a, b) => a.index - b.index);
  const element = el(
    "div",
    `hand ${side}`,
    el("div", "line", el("i", "dot"), el("h3", "", `${capitalised(side)} hand`), state),
    ...palmJobs.map((texts) => el("div", "job wide", ...texts.map((text) => el("span", "", text)))),
    ...fingers.map(({ row }) => row),
  );
  const show = (hand?: Hand) => {
    setText(state, stateOf(hand));
    for (const { index, bar } of fingers) {
      const flexion = hand?.flexion[index] ?? null;
      bar.style.width = flexion === null ? "0" : `${55 + 45 * flexion}%`;
      bar.style.background = fingerColour(side, flexion).getStyle();
    }
  };
  return { side, element, show };
}

function palmJobsOf(side: Side, controls: Controls): string[][] {
  const { scheme, view, body_hand } = controls;
  if (scheme === "arms") {
    return [
      ["Move", `${capitalised(view === "front" ? otherSide(side) : side)} arm, then body`],
      ["Turn", "Its wrist and fingers"],
    ];
  }
  if (side !== body_hand)
    return [["Move", scheme === "walk" ? otherHandJob(controls) : "The arms that are held"]];
  if (scheme === "walk") {
    return [
      ["Push", "Walk, run; aside to turn"],
      ["Lower", "Crouch; flick up to jump"],
    ];
  }
  return [
    ["Move", "Pelvis"],
    ["Turn", "Head, then trunk"],
  ];
}

function creatureJobs(holdsBody: boolean): string[][] {
  if (!holdsBody) return [["Move", "The tail"]];
  return [
    ["Push", "Walk, trot, gallop"],
    ["Aside", "Turn"],
    ["Lower", "Crouch"],
  ];
}

function stateOf(hand?: Hand): string {
  if (!hand) return "not in view";
  if (hand.settled < 1) return "settling…";
  return hand.withdrawing ? "withdrawing" : "in control";
}
