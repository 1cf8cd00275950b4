import * as THREE from "three";
import { type Channels, FINGERS, type Hand, otherSide, SIDES, type Side } from "../protocol";
import { wrapAngle } from "../scene/angles";
import type { Character } from "../scene/character";
import { BENT, COLOURS } from "../scene/colours";
import { SHOWN_HEIGHT } from "../scene/stage";
import { floorPlacement } from "./follow-camera";
import { HandModel } from "./hand-model";

const USUAL_PLACE = new THREE.Vector3(0, 0, 0.95); // over a sensor on the desk
const TRAVEL = new THREE.Vector3(0.3, 0.75, 0.2); // how far the drawn hands may go from it
const LAG = 0.15; // seconds by which they trail a puppet that travels
const MOST_STRINGS = 8;

export const areHandsLive = ({ transport }: Partial<Channels>): boolean =>
  !transport ||
  transport.showing === "live" ||
  /counting|recording/.test(transport.state) ||
  !!transport.layering?.armed.length;

/** The channels to draw the performer from: none while a take plays, as no hand moves anything. */
export function liveParts(channels: Partial<Channels>): Partial<Channels> {
  const armed = channels.transport?.layering?.joints;
  if (armed?.length) {
    const strings = channels.strings?.filter(([joint]) => armed.includes(joint));
    const { hands, controls, transport } = channels;
    return { hands, controls, transport, strings };
  }
  return areHandsLive(channels) ? channels : {};
}

/** The performer's hands over the puppet, their strings, and the points that they control. */
export class Puppeteer extends THREE.Group {
  private readonly bridge = new THREE.Group();
  private readonly hands = { left: new HandModel("left"), right: new HandModel("right") };
  private readonly centre = USUAL_PLACE.clone();
  private readonly strings = Array.from({ length: MOST_STRINGS }, () => new PuppetString());

  constructor(private readonly character: Character) {
    super();
    this.bridge.position.z = SHOWN_HEIGHT + 0.42;
    this.bridge.rotation.set(0, -0.7, Math.PI, "ZYX"); // tipped towards the viewer, who would see them edge-on
    this.add(this.bridge.add(this.hands.left, this.hands.right), ...this.strings);
  }

  update(live: Partial<Channels>, seconds: number): void {
    const { hands = [], strings = [], controls, transport } = live;
    const { place, heading } = floorPlacement(this.character);
    const { position, rotation } = this.bridge;
    const weight = 1 - Math.exp(-seconds / LAG);
    position.lerp(place.add(this.character.object.position).setZ(position.z), weight);
    // The hands point away from the viewer, as the viewer's own do.
    rotation.z +=
      weight * wrapAngle(heading + (controls?.view === "back" ? 0 : Math.PI) - rotation.z);
    for (const side of SIDES) {
      const hand = hands.find((one) => one.side === side);
      this.hands[side].visible = hand !== undefined;
      if (hand) this.place(hand, seconds);
    }
    const spare = [...this.strings];
    const rig = this.character.rig;
    for (const [joint, sideNumber, handJoint] of strings) {
      const side = SIDES[sideNumber - 1];
      const end = this.character.anchor(joint);
      if (!end || !this.hands[side]?.visible || /spine|chest/i.test(rig?.joints[joint].role ?? ""))
        continue;
      spare.pop()?.show(end, COLOURS[side], this.hands[side].anchor(handJoint));
    }
    const strung = controls?.scheme === "marionette" ? controls.fingers : undefined;
    // Green marks a limb whose finger is seen, but is not pulling.
    for (const [role, finger] of Object.entries(strung ?? {})) {
      const body = controls?.body_hand as Side;
      const hand = hands.find(
        (one) => one.side === (role.endsWith("Foot") ? body : otherSide(body)),
      );
      const joint = rig?.joints.findIndex((one) => one.role === role) ?? -1;
      if (transport?.layering?.armed.length && !transport.layering.joints.includes(joint)) continue;
      const end = this.character.anchor(joint);
      const seen = hand?.settled === 1 && hand.flexion[FINGERS.indexOf(finger)] !== null;
      if (end && seen && !strings.some(([pulled]) => pulled === joint))
        spare.pop()?.show(end, BENT);
    }
    for (const unused of spare) unused.visible = false;
  }

  private place(hand: Hand, seconds: number): void {
    const offset = new THREE.Vector3().fromArray(hand.joints[0] as number[]).sub(this.centre);
    if (offset.length() > 0.4) this.centre.addScaledVector(offset, Math.min(seconds, 1));
    offset.multiplyScalar(2.4).divide(TRAVEL);
    const model = this.hands[hand.side];
    model.position.fromArray(offset.toArray().map(Math.tanh)).multiply(TRAVEL);
    model.show(hand);
  }
}

class PuppetString extends THREE.Group {
  private readonly knot = new THREE.Mesh(
    new THREE.SphereGeometry(0.019, 14, 10),
    new THREE.MeshBasicMaterial({ depthTest: false, transparent: true, opacity: 0.9 }),
  );
  private readonly thread = new THREE.Mesh(
    new THREE.CylinderGeometry(0.0022, 0.0022, 1, 5, 1, true).translate(0, 0.5, 0),
    new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.6 }),
  );

  constructor() {
    super();
    this.add(this.knot, this.thread);
  }

  show(end: THREE.Vector3, colour: THREE.Color, top?: THREE.Vector3): void {
    this.visible = true;
    this.position.copy(end);
    this.knot.material.color.copy(colour);
    this.thread.material.color.copy(colour);
    this.thread.visible = top !== undefined;
    if (!top) return;
    this.thread.scale.y = top.sub(end).length();
    this.thread.quaternion.setFromUnitVectors(new THREE.Vector3(0, 1, 0), top.normalize());
  }
}
