import { Group } from "three";
import type { Layering } from "../generated";
import type { Mode, Studio } from "../mode";
import { button, el, primary, setPressed } from "../ui/dom";
import { toggle } from "../ui/switches";
import { BalanceOverlay } from "./balance-overlay";
import { calibrationPrompt } from "./calibration-prompt";
import { fingerCard } from "./finger-card";
import { fingerSwitch } from "./finger-switch";
import { FollowCamera } from "./follow-camera";
import { lifeSwitch } from "./life-switch";
import { liveParts, Puppeteer } from "./puppeteer";
import { styleCard } from "./style-card";
import { VirtualHands } from "./virtual-hands";

const VIRTUAL = `virtual hands${location.search}`; // so that a reload leaves them out

/** Whether recording sends the puppet back to its mark: in the shot, only if the root is armed. */
const startsOnMark = (layering: Layering | null): boolean =>
  !layering?.armed.length || layering.armed.some((part) => /^(legs|root|body)$/.test(part));

/** It gives way when the column is short of room. */
const aside = (element: HTMLElement) => Object.assign(element, { className: "aside" });

/** Performing the character live, as a marionette. */
export function performMode({ connection, character, stage }: Studio): Mode {
  const puppeteer = new Puppeteer(character);
  const follower = new FollowCamera(stage, character);
  const balance = new BalanceOverlay();
  const virtual = new VirtualHands(connection);

  const takeOver = primary("", () => {
    useVirtualHands(!virtual.active);
    sessionStorage.setItem(VIRTUAL, String(wanted));
  });
  let [wanted, present] = [false, false];
  const useVirtualHands = (active: boolean, here = present) => {
    [wanted, present] = [active, here];
    virtual.setActive(active && here);
    takeOver.textContent = active ? "Put the virtual hands away" : "Perform with mouse and keys";
  };
  useVirtualHands(sessionStorage.getItem(VIRTUAL) === "true");
  connection.on("options", ({ virtualHands }) => virtualHands && useVirtualHands(true));

  const isLeftHanded = () => connection.latest.controls?.body_hand === "left";
  const leftHanded = button("Left-handed", () =>
    connection.set("puppet_mapper", { left_handed: !isLeftHanded() }),
  );
  connection.on("controls", () => setPressed(leftHanded, isLeftHanded()));

  let state = "idle";
  connection.on("transport", (transport) => {
    const begins = transport.state === "counting" && state !== "counting";
    if (begins && startsOnMark(transport.layering)) virtual.recentre();
    state = transport.state;
  });

  const recentre = () => {
    virtual.recentre();
    // The hands' places become their origins, so virtual ones must be home first.
    setTimeout(() => connection.call("puppet_mapper/recentre"), virtual.active ? 500 : 0);
  };
  const buttons = el(
    "section",
    "panel buttons",
    takeOver,
    toggle(puppeteer, "visible", "Strings"),
    aside(toggle(balance, "visible", "Balance")),
    lifeSwitch(connection),
    aside(leftHanded),
    toggle(stage, "following", "Chase", "The camera goes along with a puppet that walks"),
    button("Recentre", recentre, "Step or walk back to the middle"),
    aside(button("Calibrate fingers", () => connection.call("hand_identifier/calibrate"))),
  );
  return {
    name: "perform",
    tools: [fingerCard(connection), styleCard(connection), fingerSwitch(connection), buttons],
    dock: [virtual.element, calibrationPrompt(connection)],
    overlay: new Group().add(puppeteer, balance),
    update(seconds) {
      const live = liveParts(connection.latest);
      follower.update(live.controls, seconds);
      puppeteer.update(live, seconds);
      balance.position.copy(character.object.position);
      balance.show(live.balance ?? [], character.object.scale.x);
    },
    enter: () => useVirtualHands(wanted, true),
    leave() {
      useVirtualHands(wanted, false);
      follower.stop();
    },
  };
}
