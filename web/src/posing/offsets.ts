// Drags on the stage that offset a range of the motion, in place of making one key.

import { Euler, MathUtils, Quaternion, Vector3 } from "three";
import { edit } from "../editor";
import type { Strip } from "../generated";
import { headingOf } from "../scene/angles";
import { rotationFromRest } from "../scene/binding";
import { keyed, keys, keysStrip } from "../timeline/keys";
import { playhead } from "../timeline/playhead";
import { isAdditive, ownStrips, range, subject, within } from "../timeline/range";
import { endOf, type Span } from "../timeline/strip-times";
import type { Figure } from "./figure";
import { AXES } from "./parts";

const FALL_OFF = 0.4; // seconds on either side of a point of a path

interface Stretch {
  strip: Strip;
  span: Span;
  ease?: number;
}

/** The strip to offset at a time. An additive one never is, as it has no feet to keep planted. */
function stripAt(seconds: number): Strip | undefined {
  return [subject.value, ...ownStrips.value.toReversed()].find(
    (one) => one && !isAdditive(one) && one.start <= seconds && seconds <= endOf(one),
  );
}

/** The timeline's range and its strip, if this time is within that range. */
export function chosenStretch(seconds = playhead.value): Stretch | undefined {
  const [strip, span] = [stripAt(seconds), range.value];
  return strip && span && span[0] <= seconds && seconds <= span[1] ? { strip, span } : undefined;
}

/** The range that dragging a path's point offsets. Between posed keys there is none: it keys. */
export function stretchAround(frame: number): Stretch | undefined {
  const seconds = keyed.value?.seconds(frame) ?? 0;
  const [strip, key] = [stripAt(seconds), keys.value.findLast((one) => one.frame <= frame)];
  const isDense = isAdditive(keysStrip.value)
    ? !frame || key?.frame !== frame
    : key?.interpolation === "fitted";
  const span: Span = [seconds - FALL_OFF, seconds + FALL_OFF];
  return chosenStretch(seconds) ?? (strip && isDense ? { strip, span, ease: FALL_OFF } : undefined);
}

/** The rotation from the world's axes to the body's, which follow its heading. */
export function intoBody({ character, parts }: Figure): Quaternion {
  const heading = headingOf(rotationFromRest(character.joints[parts?.hips ?? 0]));
  return new Quaternion().setFromAxisAngle(AXES[2], -heading);
}

/** Offsets some parts over a range. `translation` and `rotation` are in the body's axes. */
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
