import * as THREE from "three";
import type { Controller, Place, TrackedHand } from "../generated";
import { type Quat, SIDES, type Side, type Vec } from "../protocol";
import type { Body } from "./inputs";
import { FROM_XR } from "./room";

const BONES = ["metacarpal", "phalanx-proximal", "phalanx-intermediate", "phalanx-distal", "tip"];
const JOINTS = [
  "wrist",
  ...BONES.filter((bone) => !bone.endsWith("intermediate")).map((bone) => `thumb-${bone}`),
  ...["index", "middle", "ring", "pinky"].flatMap((finger) =>
    BONES.map((bone) => `${finger}-finger-${bone}`),
  ),
] as XRHandJoint[];
const METACARPAL = JOINTS.indexOf("middle-finger-metacarpal");
const TO_XR = FROM_XR.clone().invert();
const lastSeen = new WeakMap<XRInputSource, DOMPointReadOnly>();

const rounded = (value: number) => Math.round(value * 1e5) / 1e5;

/**
 * What the headset tracks, in the room, or nothing if tracking is lost. `origin` places the
 * headset's space in the room.
 */
export function track(
  frame: XRFrame,
  space: XRReferenceSpace,
  origin: THREE.Object3D,
): Body | undefined {
  const placed = ({ transform }: XRPose, p = transform.position): Place => {
    const q = transform.orientation;
    const position = new THREE.Vector3(p.x, p.y, p.z).applyMatrix4(origin.matrix);
    const rotation = new THREE.Quaternion(q.x, q.y, q.z, q.w).premultiply(origin.quaternion);
    return {
      position: position.toArray().map(rounded) as Vec,
      rotation: rotation.multiply(TO_XR).toArray().map(rounded) as Quat,
    };
  };
  const viewer = frame.getViewerPose(space);
  if (!viewer || frame.session.visibilityState !== "visible") return undefined;

  const body: Body = { head: placed(viewer), hands: [], controllers: [] };
  for (const side of SIDES) {
    const sources = [...frame.session.inputSources].filter((one) => one.handedness === side);
    const { hand } = sources.find((one) => one.hand) ?? {};
    const joints = JOINTS.map((name) => {
      const joint = hand?.get(name);
      return joint && frame.getJointPose?.(joint, space);
    });
    const held = sources.find(
      (one) => one.gamepad && !one.hand && one.targetRayMode === "tracked-pointer",
    );
    const tip = held && frame.getPose(held.targetRaySpace, space);
    if (tip && held.gamepad) {
      // Out of the cameras' sight its position is a guess, which would drag what it holds.
      if (!tip.emulatedPosition) lastSeen.set(held, tip.transform.position);
      body.controllers.push(controller(side, placed(tip, lastSeen.get(held)), held.gamepad));
    } else if (joints.every((pose) => !!pose)) {
      const places = joints.map((pose) => placed(pose));
      body.hands.push(withPalm(side, places));
    }
  }
  return body;
}

/** WebXR has no palm. OpenXR's is the middle of the middle finger's metacarpal. */
function withPalm(side: Side, joints: Place[]): TrackedHand {
  const [base, knuckle] = joints.slice(METACARPAL);
  const palm = base.position.map((part, axis) => rounded((part + knuckle.position[axis]) / 2));
  return {
    side,
    joints: [palm as Vec, ...joints.map((joint) => joint.position)],
    rotation: base.rotation,
  };
}

function controller(side: Side, place: Place, { axes, buttons }: Gamepad): Controller {
  return {
    side,
    ...place,
    axes: axes.slice(0, 16).map((value) => value ?? 0),
    buttons: buttons.slice(0, 64).map((button) => (button?.pressed ? 1 : 0)),
  };
}
