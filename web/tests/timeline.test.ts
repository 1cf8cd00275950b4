import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock, type Report } from "../src/timeline/clock";
import { earliest, shiftedKeys } from "../src/timeline/key-shifts";
import { titleOf, toggled } from "../src/timeline/parts";
import { MARGIN, Scale } from "../src/timeline/scale";
import {
  draggedSpan,
  endOf,
  merged,
  shotTime,
  snapped,
  sourceTime,
  type Timing,
  trimmed,
} from "../src/timeline/strip-times";

const near = (a: number, b: number) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`);
const PLAIN: Timing = { start: 2, first: 1, last: 5, length: 6, speed: 2, repeats: 1, skip: 0 };
const CYCLE: Timing = { ...PLAIN, repeats: 3, skip: 1 };
const after = (strip: Timing, ...how: [grip: "start" | "end", to: number, stretch?: boolean]) => ({
  ...strip,
  ...trimmed(strip, how[0], how[1], 0.1, how[2]),
});

test("a strip's times go through its speed, repeats and skip", () => {
  assert.deepEqual(
    [endOf(PLAIN), endOf(CYCLE), shotTime(PLAIN, 3), sourceTime(CYCLE, 3)],
    [4, 7.5, 3, 4],
  );
});

test("trimming moves one end, and leaves the motion where it is in the shot", () => {
  const phase = (strip: Timing) =>
    (sourceTime(strip, 6.1) - strip.first) % (strip.last - strip.first);
  for (const to of [1, 1.75, 2.5, 5.25]) {
    const cut = after(CYCLE, "start", to);
    near(cut.start, to);
    near(endOf(cut), 7.5);
    near(phase(cut), phase(CYCLE));
    assert.ok(cut.skip >= 0 && cut.skip < 4);
  }
  near(endOf(after(CYCLE, "end", 9)), 9);
  assert.deepEqual(after(PLAIN, "start", 2.5), { ...PLAIN, start: 2.5, first: 2 });
  assert.deepEqual(after(PLAIN, "end", 3), { ...PLAIN, last: 3 });
});

test("a trim stops at its source's ends, and short of the strip's other end", () => {
  assert.deepEqual(after(PLAIN, "start", 0), { ...PLAIN, start: 1.5, first: 0 });
  assert.equal(after(PLAIN, "end", 99).last, 6);
  near(endOf(after(PLAIN, "end", 0)), 2.1);
  near(after(PLAIN, "start", 99).start, 3.9);
});

test("stretching changes the speed alone", () => {
  assert.deepEqual(after(PLAIN, "end", 6, true), { ...PLAIN, speed: 1 });
  assert.deepEqual(after(PLAIN, "start", 3, true), { ...PLAIN, start: 3, speed: 4 });
});

test("a span keeps its length at 0, and its ends do not cross", () => {
  assert.deepEqual(draggedSpan([1, 3], "middle", -5, 0.5), [0, 2]);
  assert.deepEqual(draggedSpan([1, 3], "start", 5, 0.5), [2.5, 3]);
  assert.deepEqual(draggedSpan([1, 3], "end", -5, 0.5), [1, 1.5]);
  assert.deepEqual(
    merged([
      [3, 4],
      [0, 1.0004],
      [1, 2],
      [3.2, 3.5],
    ]),
    [
      [0, 2],
      [3, 4],
    ],
  );
});

test("a span that begins before 0 does not jump there when it is dragged", () => {
  assert.deepEqual(draggedSpan([-2, 3], "middle", 0.5, 0.1), [-1.5, 3.5]);
  assert.deepEqual(draggedSpan([-2, 3], "middle", -0.5, 0.1), [-2, 3]);
});

test("either edge snaps to the nearest mark, and otherwise the first to a frame", () => {
  near(snapped([1, 2], 0.96, [3, 1.9], 0.1, 24), 1);
  near(snapped([1.01, 2], 0.5, [9], 0.1, 10), 0.49);
});

test("zooming keeps the time under the pointer, and stays within the shot", () => {
  const whole = new Scale(1000 + 2 * MARGIN, 10, 25);
  const close = new Scale(whole.width, 10, 25, whole.zoomed(4, 700));
  assert.deepEqual(
    [whole.x(10), whole.isWhole, close.zoom, close.isWhole],
    [1000 + MARGIN, true, 400, false],
  );
  near(close.secondsAt(700), whole.secondsAt(700));
  near(new Scale(whole.width, 10, 25, close.panned(1e6)).x(10), 1000 + MARGIN);
  assert.ok(new Scale(whole.width, 10, 25, close.zoomed(0.01, 700)).isWhole);
});

test("the ruler has as few ticks for an hour as for a second", () => {
  const labels = (extent: number) =>
    new Scale(624, extent, 24).ticks().flatMap(({ label }) => label || []);
  assert.deepEqual(labels(2.5), [
    "0 s",
    "6",
    "12",
    "18",
    "1 s",
    "30",
    "36",
    "42",
    "2 s",
    "54",
    "60",
  ]);
  assert.deepEqual(labels(3600).slice(0, 2), ["0 s", "600 s"]);
  assert.ok(new Scale(624, 3600, 120).ticks().length < 90);
});

test("keys replace those that they land on, and the first is only ever copied", () => {
  const keys = [0, 10, 20].map((frame) => ({ frame, from: frame }));
  const moved = (by: number, copy: boolean) =>
    shiftedKeys(keys, keys.slice(0, 2), { by, copy }).keys.map(
      ({ frame, from }) => `${from}>${frame}`,
    );
  assert.deepEqual(moved(10, false), ["0>0", "10>20"]);
  assert.deepEqual(moved(5, true), ["0>0", "0>5", "10>10", "10>15", "20>20"]);
  assert.deepEqual([earliest(keys, false), earliest(keys.slice(1), true)], [-9, -10]);
});

test("the clock believes the earliest report, loops, and stops when the graph is silent", () => {
  const [clock, report] = [
    new Clock(),
    { of: "shot", speed: 0.5, span: [1, 2], loops: true } as Report,
  ];
  clock.hear({ ...report, seconds: 1.5 }, 10_000);
  clock.hear({ ...report, seconds: 1.55 }, 10_180); // 80 ms late
  near(clock.at(10_200), 1.6);
  near(clock.at(11_200), 1.1);
  assert.deepEqual([clock.isRunning(11_000), clock.isRunning(12_000)], [true, false]);
  clock.hear({ ...report, of: "paused", speed: 0, seconds: 1.25 }, 12_000);
  assert.equal(clock.at(99_000), 1.25);
});

test("parts are armed in the order offered, and a joint keeps its own name", () => {
  assert.deepEqual(toggled(["head", "#3"], "legs", ["legs", "head"]), ["legs", "head", "#3"]);
  assert.deepEqual(toggled(["legs", "head"], "legs", ["legs", "head"]), ["head"]);
  assert.deepEqual(["leftUpperArm", "legs", "b_Tail01"].map(titleOf), [
    "Left upper arm",
    "Legs",
    "b_Tail01",
  ]);
});
