// A drag on the stage that changes a stretch of the motion, and not one key.
import { Euler, MathUtils, Quaternion, Vector3 } from "three";
import { edit } from "../editor";
import type { Strip } from "../generated";
import { keyed, keys, keysStrip } from "../timeline/keys";
import { playhead } from "../timeline/playhead";
import { isAdditive, ownStrips, range, subject, within } from "../timeline/range";
import { endOf, type Span } from "../timeline/strip-times";
import type { Figure } from "./figure";
import { AXES } from "./parts";

const FALL_OFF = 0.4; // seconds on either side of a point of a path

export interface Stretch {
  strip: Strip;
  span: Span;
  ease?: number;
}

/** Never one that is added to others, since that has no feet to keep planted. */
function stripAt(seconds: number): Strip | undefined {
  return [subject.value, ...ownStrips.value.toReversed()].find(
    (one) => one && !isAdditive(one) && one.start <= seconds && seconds <= endOf(one),
  );
}

/** The timeline's range, if this moment is in it. */
export function chosenStretch(seconds = playhead.value): Stretch | undefined {
  const [strip, span] = [stripAt(seconds), range.value];
  return strip && span && span[0] <= seconds && seconds <= span[1] ? { strip, span } : undefined;
}

/** For a point of a path. Keys that were posed get a key there instead. */
export function stretchAround(frame: number): Stretch | undefined {
  const seconds = keyed.value?.seconds(frame) ?? 0;
  const [strip, key] = [stripAt(seconds), keys.value.findLast((one) => one.frame <= frame)];
  const isDense = isAdditive(keysStrip.value)
    ? !frame || key?.frame !== frame
    : key?.interpolation === "fitted";
  const span: Span = [seconds - FALL_OFF, seconds + FALL_OFF];
  return chosenStretch(seconds) ?? (strip && isDense ? { strip, span, ease: FALL_OFF } : undefined);
}

/** From the world's axes to those that its body faces along. */
export function intoBody({ character, parts }: Figure): Quaternion {
  const { rotation, rest } = character.joints[parts?.hips ?? 0];
  const left = AXES[1]
    .clone()
    .applyQuaternion(rest.rotation.clone().invert().premultiply(rotation));
  return new Quaternion().setFromAxisAngle(AXES[2], Math.atan2(left.x, left.y));
}

/** `translation` and `rotation` are in the body's axes. */
export function offset(
  { strip, span, ease }: Stretch,
  parts: string[],
  translation: Vector3,
  rotation: Quaternion,
) {
  const [[start, end], angles] = [
    within(strip, span),
    new Euler().setFromQuaternion(rotation, "ZYX"),
  ];
  const rotate = new Vector3().setFromEuler(angles).multiplyScalar(MathUtils.RAD2DEG).toArray();
  const values = { start, end, ease, parts, move: translation.toArray(), rotate };
  return edit("shot/clean/offset", { strip: `${strip.id}`, ...values });
}
