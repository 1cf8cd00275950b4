"""Hands from a camera in the page, and choosing devices there."""

import os
import socket
import subprocess

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio, chromium, opened
from tests.support.data import ROOT, data_file, need
from tests.support.graph import Launches

REFUSE = """(name) => {
  navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("", name));
}"""

AT_REST = """() => new Promise((done) => {
  const { send } = WebSocket.prototype;
  let pictures = 0;
  WebSocket.prototype.send = function (text) {
    send.call(this, text);
    if (text.includes("seen_face") && ++pictures > 8) done();
  };
})"""


def film(path, brightness=1.0):
    """The first seconds of the video, as the Motion JPEG that Chromium's fake camera plays."""
    video = cv2.VideoCapture(str(data_file("webcam/one_hand.mp4")))
    pictures = (cv2.resize(video.read()[1], (640, 360)) * brightness for _ in range(40))
    path.write_bytes(b"".join(cv2.imencode(".jpg", one.astype("u1"))[1] for one in pictures))


@pytest.fixture
def page(tmp_path):
    film(path := tmp_path / "camera.mjpeg")
    fake = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    with chromium(*fake, f"--use-file-for-fake-video-capture={path}") as browser:
        yield from opened(browser)


def test_the_camera_works_the_puppet_and_says_what_is_wrong(page, tmp_path):
    with socket.socket() as closed, Launches(tmp_path, "local") as launch:
        closed.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{closed.getsockname()[1]}/v6.json"
        (params := tmp_path / "p.yaml").write_text(
            f"/**/leap_driver:\n  ros__parameters:\n    url: {url}\n"
        )
        asked = []
        page.context.on("request", lambda request: asked.append(request.url))
        studio = Studio(launch, page, "source:=virtual", f"params_file:={params}")
        said = page.locator("#camera [role=status]")
        assert not any("mediapipe" in one or "worker" in one for one in asked)

        studio.press("Use my camera")
        expect(said).to_contain_text("One hand")
        expect(page.get_by_role("button", name="Perform with mouse and keys")).to_be_visible()
        studio.wait("told.hands.length === 1 && told.hands[0].settled === 1")
        (hand,) = studio.read("told.hands")
        assert hand["side"] == "right"
        assert np.linalg.norm(np.subtract(hand["joints"][1], hand["joints"][15])) == pytest.approx(
            0.18, abs=0.03
        )
        assert any("hand_landmark" in one for one in asked)
        assert all(one.startswith((studio.running.url, "blob:", "data:")) for one in asked)

        studio.press("Devices")
        leap = page.get_by_role("group", name="Leap, by its WebSocket")
        expect(leap).to_contain_text(url)  # as `doctor` says
        leap.get_by_role("button").click()
        studio.wait("told.nodes.leap_driver && told.hands.length === 0")
        expect(said).to_be_hidden()

        film(tmp_path / "camera.mjpeg", brightness=0.0)
        page.get_by_role("group", name="Camera").get_by_role("button").click()
        studio.wait("!told.devices.leap_ws.on")
        expect(said).to_contain_text("too dark")
        studio.press("Close", exact=True)
        studio.press("Stop my camera")
        for error, words in (("NotAllowedError", "was refused"), ("NotReadableError", "is busy")):
            page.evaluate(REFUSE, error)
            studio.press("Use my camera")
            expect(said).to_contain_text(words)


def test_a_filmed_face_works_the_characters(page, tmp_path):
    """The face is a rendering of a character's own ARKit shapes, so its truth is known."""
    need((modules := ROOT / "web/node_modules").is_dir(), "web/node_modules")
    bundle = subprocess.check_output(
        [modules / ".bin/esbuild", ROOT / "tests/support/portrait.js", "--bundle"],
        env=os.environ | {"NODE_PATH": str(modules)},
    )
    page.route("**/actor.glb", lambda to: to.fulfill(path=data_file("rigs/readyplayerme.glb")))
    with Launches(tmp_path, "local") as launch:
        studio = Studio(launch, page, "source:=none")
        page.evaluate(bundle.decode())
        page.evaluate("filmHead('/actor.glb')")
        studio.press("Use my camera")
        studio.wait("told.pose.face?.jawOpen === 0")
        page.evaluate(AT_REST)
        for acted, seen, unmoved in (
            ({"jawOpen": 1}, "jawOpen", "mouthSmileLeft"),
            ({"mouthSmileLeft": 1, "mouthSmileRight": 1}, "mouthSmileLeft", "jawOpen"),
            ({"eyeBlinkLeft": 1}, "eyeBlinkRight", "eyeBlinkLeft"),  # as in a mirror
        ):
            page.evaluate("(values) => act(values)", acted)
            studio.wait(f"told.pose.face.{seen} > 0.6 && told.pose.face.{unmoved} < 0.3")
        page.evaluate("act({ headYaw: 0.4 })")
        joints = [studio.joint("neck"), studio.joint("head")]
        studio.until(lambda: abs(2 * studio.joints()[joints, 5].sum() + 0.4) < 0.1)
        studio.press("Set neutral")
        studio.until(lambda: abs(2 * studio.joints()[joints, 5].sum()) < 0.05)
