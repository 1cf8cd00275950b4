"""The page's readers of the Gamepad API and of WebXR, run by Node on what a browser gives."""

import json
import shutil
import subprocess

import pytest

from tests.support.data import ROOT, need

ESBUILD = ROOT / "web/node_modules/.bin/esbuild"
SCRIPT = """
import * as THREE from "three";
import { pollGamepad } from "./src/gamepad";
import { track } from "./src/xr/tracking";

const joys = [];
const pad = (mapping, axes) => ({ connected: true, mapping, axes, buttons: [] });
const pads = [pad("", [0, 0, -1, 0]), null, pad("standard", [1, -0.525, 0.04, 0])];
Object.defineProperty(globalThis, "navigator", { value: { getGamepads: () => pads } });
Object.assign(globalThis, { addEventListener() {}, setInterval: (poll) => poll() });
pollGamepad({ send: (joy) => joys.push(joy.axes) });

const pose = (x, emulatedPosition) => ({
  transform: { position: { x, y: 0, z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } },
  emulatedPosition,
});
const source = (handedness, targetRayMode) => ({ handedness, targetRayMode, gamepad: pads[2] });
const inputSources = [source("left", "transient-pointer"), source("right", "tracked-pointer")];
const controllers = [pose(1, false), pose(2, true), pose(3, false)].map((tip) => {
  const session = { visibilityState: "visible", inputSources };
  const frame = { session, getViewerPose: () => pose(0, false), getPose: () => tip };
  return track(frame, {}, new THREE.Object3D()).controllers;
});
console.log(JSON.stringify({ joys, controllers }));
"""


@pytest.fixture(scope="module")
def read():
    need(ESBUILD.exists() and shutil.which("node"), "Node, and the page's packages")
    bundle = subprocess.check_output([ESBUILD, "--bundle"], input=SCRIPT.encode(), cwd=ROOT / "web")
    return json.loads(subprocess.check_output(["node"], input=bundle))


def test_only_a_standard_gamepad_is_read_and_its_dead_zone_is_as_in_ros(read):
    assert read["joys"] == [pytest.approx([-1, 0.5, 0, 0, 0, 0])]


def test_a_gaze_is_no_controller_and_one_out_of_sight_stays_where_it_was_seen(read):
    seen = [[(one["side"], one["position"][0]) for one in frame] for frame in read["controllers"]]
    assert seen == [[("right", 1)], [("right", 1)], [("right", 3)]]
