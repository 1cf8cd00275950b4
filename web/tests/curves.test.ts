import assert from "node:assert/strict";
import { test } from "node:test";
import {
  asJson,
  movedSelection,
  roundStep,
  selectionOf,
  speedAt,
} from "../src/timeline/curve-maths";

test("selected keys land on whole frames, and a joint's first key stays", () => {
  const chosen = selectionOf([
    ["head", 0],
    ["head", 11],
    ["smile.value", 0],
  ]);
  const after = (copy: boolean) =>
    JSON.parse(asJson(movedSelection(chosen, { by: 2, stretch: 1.5, copy })));
  assert.deepEqual(after(false), { head: [0, 19], "smile.value": [2] });
  assert.deepEqual(after(true), { head: [2, 19], "smile.value": [2] });
});

test("a grid's step is round", () => {
  assert.deepEqual([0.13, 1, 3, 70].map(roundStep), [0.2, 1, 5, 100]);
});

test("a speed curve passes through its points, holds its ends and never overshoots", () => {
  const points: [number, number][] = [
    [0, 1],
    [1, 2],
    [1.1, 4],
    [3, 4],
  ];
  assert.deepEqual(
    [-1, 0, 1, 2, 9].map((at) => speedAt(points, at)),
    [1, 1, 2, 4, 4],
  );
  const speeds = Array.from({ length: 60 }, (_, at) => speedAt(points, at / 20));
  assert.deepEqual(
    speeds,
    speeds.toSorted((a, b) => a - b),
  );
});
