import * as THREE from "three";
import type { Connection } from "../connection";
import type { Navigation, Place } from "../generated";
import { headingOf } from "../scene/angles";
import type { Stage } from "../scene/stage";
import { positionOf, type Room, rotationOf, UP } from "./room";

const LAPSE_MS = 300;
const [WALK, TURN] = [0.5, 1.2]; // real metres and radians a second
const [DOLLY, PAN, ORBIT] = [0.9, 1.5, 1.6];

/** Gives a function for each frame, which returns the motion on `navigation` until that lapses. */
export function navigationOf(connection: Connection): () => Navigation | undefined {
  let [heard, fresh] = [0, false];
  connection.on("navigation", () => {
    [heard, fresh] = [performance.now(), true];
  });
  return () => {
    const alive = fresh || performance.now() - heard < LAPSE_MS; // a frame may take longer
    fresh = false;
    return (alive && connection.latest.navigation) || undefined;
  };
}

/** Moves the animator through the world, level with the floor wherever the head looks. */
export function walk(room: Room, head: Place, motion: Navigation, seconds: number): void {
  const eyes = positionOf(head);
  const step = new THREE.Vector3(...motion.linear).applyAxisAngle(UP, headingOf(rotationOf(head)));
  if (step.lengthSq() === 0 && motion.angular[2] === 0) return;
  room.carry(
    step.multiplyScalar(WALK * seconds).add(eyes),
    eyes,
    -TURN * motion.angular[2] * seconds,
  );
}

/** Moves the desktop's camera around its target, so that the character stays in view. */
export function orbit({ camera, controls }: Stage, motion: Navigation, seconds: number): void {
  const [[forward, left, up], [, down, turn]] = [motion.linear, motion.angular];
  if (!(forward || left || up || down || turn)) return;
  const offset = camera.position.clone().sub(controls.target);
  const leftward = offset.clone().cross(UP).normalize();
  const polar = offset.angleTo(UP);
  const tilt = THREE.MathUtils.clamp(polar - ORBIT * down * seconds, 0.05, controls.maxPolarAngle);
  offset.applyAxisAngle(leftward, polar - tilt).applyAxisAngle(UP, ORBIT * turn * seconds);
  controls.target.addScaledVector(leftward, PAN * left * seconds).z += PAN * up * seconds;
  camera.position
    .copy(controls.target)
    .addScaledVector(offset, Math.exp(-DOLLY * forward * seconds));
  controls.update();
}
