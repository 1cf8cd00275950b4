import assert from "node:assert/strict";
import { test } from "node:test";
import { nameOf } from "../src/ui/key-names";
import { fileName, parsedNumber, refusal, timecode } from "../src/ui/words";

test("a refusal names the control, and leaves a file's name as it is", () => {
  assert.equal(
    refusal("parameter 'fade_in' must be from 0 to 60", "Fade"),
    "Fade must be from 0 to 60",
  );
  assert.equal(refusal("parameter 'fade_in' must be a number"), "Fade in must be a number");
  assert.equal(refusal("there are no takes yet"), "There are no takes yet");
  assert.equal(refusal("fox.glb: is cut short"), "fox.glb: is cut short");
});

test("numbers are read as people type them", () => {
  assert.deepEqual(["1,5", " −2 ", "", "1.2.3", "Infinity"].map(parsedNumber), [
    1.5,
    -2,
    undefined,
    undefined,
    undefined,
  ]);
  assert.deepEqual([0.3, 59.99, 61, -1].map(timecode), ["0:00.3", "0:59.9", "1:01.0", "0:00.0"]);
  assert.equal(fileName("C:\\work\\shot.puppet"), "shot.puppet");
});

test("keys have the same names on any keyboard", () => {
  const none = { shiftKey: false, ctrlKey: false, metaKey: false, altKey: false };
  const name = (key: string, code: string, held = {}) => nameOf({ ...none, key, code, ...held });
  assert.equal(name("z", "KeyZ", { shiftKey: true, metaKey: true }), "Shift+Ctrl+Z");
  assert.equal(name("я", "KeyZ", { ctrlKey: true }), "Ctrl+Z");
  assert.equal(name("z", "KeyY", { ctrlKey: true }), "Ctrl+Z");
  assert.equal(name("End", "Numpad1"), "1");
  assert.equal(name("?", "Slash", { shiftKey: true }), "?");
  assert.equal(name("=", "Digit0", { shiftKey: true }), "=");
});
