import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { FROM_LENS, matrixOf, placementOf } from "../src/scene/placements";
import { framesIn } from "../src/video/samples";

const ORIGIN = { x: 0, y: 0, z: 0, roll: 0, pitch: 0, heading: 0 };
const tidy = (values: number[]) => values.map((one) => Math.round(one * 1e6) / 1e6 + 0);

test("a placement rolls, then pitches, then heads", () => {
  const turn = Math.PI / 2;
  const matrix = matrixOf({ ...ORIGIN, x: 5, roll: turn, heading: turn });
  assert.deepEqual(tidy(new Vector3(1, 2, 0).applyMatrix4(matrix).toArray()), [5, 1, 2]);
  assert.deepEqual(
    tidy(new Vector3(1, 0, 0).applyMatrix4(matrixOf({ ...ORIGIN, pitch: turn })).toArray()),
    [0, 0, -1],
  );
  const any = { x: 1, y: -2, z: 3, roll: 0.3, pitch: -0.7, heading: 2.9 };
  const again = placementOf(matrixOf(any).scale(new Vector3(3, 3, 3)));
  assert.deepEqual(tidy(Object.values(again)), Object.values(any));
});

test("a camera looks along its x, with z up", () => {
  const axes = [new Vector3(0, 0, -1), new Vector3(0, 1, 0)].map((one) =>
    tidy(one.applyMatrix4(FROM_LENS).toArray()),
  );
  assert.deepEqual(axes, [
    [1, 0, 0],
    [0, 0, 1],
  ]);
});

test("a video's samples are shared out among its actors", () => {
  const actors = [
    { id: 4, rig: 1, kind: "camera", size: 7 },
    { id: 2, rig: 9, kind: "character", size: 14 },
  ];
  const numbers = Float32Array.from({ length: 44 }, (_, at) => at);
  const [count, posesAt] = framesIn(numbers, actors);
  const { 4: camera, 2: hero } = posesAt(1);
  assert.deepEqual(
    [count, camera.joints[0], camera.field_of_view, hero.joints[0], hero.joints.at(-1)],
    [2, 22, 29, 30, 43],
  );
  assert.throws(() => framesIn(numbers.subarray(1), actors), /changed/);
});
