import { effect, signal } from "@preact/signals";
import { Group } from "three";
import { cameraOn } from "../devices/camera";
import { mouseOn, switchDevice } from "../devices/choice";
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

/** Whether recording sends the puppet back to its start. In the shot, its root must be armed. */
const startsOnMark = (layering: Layering | null): boolean =>
  !layering?.armed.length || layering.armed.some((part) => /^(legs|root|body)$/.test(part));

/** Marks a button as one to hide when the column is short of room. */
const aside = (element: HTMLElement) => Object.assign(element, { className: "aside" });

/** Performing the character live, as a marionette. */
export function performMode({ connection, character, stage }: Studio): Mode {
  const puppeteer = new Puppeteer(character);
  const follower = new FollowCamera(stage, character);
  const balance = new BalanceOverlay();
  const virtual = new VirtualHands(connection);

  const mouseButton = primary("", () => switchDevice("mouse", !mouseOn.value));
  const cameraButton = button("", () => switchDevice("camera", !cameraOn.value));
  cameraButton.className = "wide aside";
  const present = signal(false);
  effect(() => virtual.setActive(mouseOn.value && present.value));
  effect(() => {
    mouseButton.textContent = mouseOn.value
      ? "Put the virtual hands away"
      : "Perform with mouse and keys";
    cameraButton.textContent = cameraOn.value ? "Stop my camera" : "Use my camera";
  });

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
    // Recentring takes the hands' positions as origins, so let the virtual ones get back first.
    setTimeout(() => connection.call("puppet_mapper/recentre"), virtual.active ? 500 : 0);
  };
  const buttons = el(
    "section",
    "panel buttons",
    mouseButton,
    cameraButton,
    toggle(puppeteer, "visible", "Strings", "Show your hands and their strings"),
    aside(toggle(balance, "visible", "Balance", "Show the centre of mass over the feet")),
    lifeSwitch(connection),
    aside(leftHanded),
    toggle(stage, "following", "Chase", "Make the camera follow a puppet that walks"),
    button("Recentre", recentre, "Bring the puppet back to the middle of the stage"),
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
    enter: () => (present.value = true),
    leave() {
      present.value = false;
      follower.stop();
    },
  };
}
