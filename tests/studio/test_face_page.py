"""A face in the studio and on the browser source."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import ONE_FRAME, Studio, chromium, instrument, opened
from tests.support.data import data_file
from tests.support.speech import RATE, spoken, write_wav


@pytest.fixture
def page(tmp_path):
    voice = write_wav(tmp_path / "voice.wav", np.r_[spoken().samples[: 2 * RATE], np.zeros(RATE)])
    fake = ("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
    with chromium(*fake, f"--use-file-for-fake-audio-capture={voice}") as browser:
        yield from opened(browser)


def test_sliders_keys_the_microphone_and_lip_sync(local_launch, page, tmp_path):
    studio = Studio(local_launch, page, "source:=none", "project:=face.puppet")
    studio.press("Face", exact=True)
    studio.call("set_parameters_atomically", "face_controller", blinks=False)
    studio.press("Close up")
    before = studio.picture()
    studio.field("Surprised").fill("1")
    studio.wait("told.pose.face?.surprised === 1")
    darkened = (before.sum(axis=0) - studio.picture().sum(axis=0) > 200).sum()
    assert darkened > 30  # its mouth has opened
    page.keyboard.press("Alt+Digit2")
    studio.wait("told.pose.face.angry === 1")
    studio.press("Back to rest")

    studio.press("Microphone")
    studio.wait("told.pose.face?.aa + told.pose.face?.oh > 0.4")
    studio.wait("Object.values(told.pose.face).every((one) => one < 0.02)")
    studio.press("Microphone")
    studio.wait("!told.pose.face")

    studio.drop("line.wav", write_wav(tmp_path / "line.wav", spoken().samples).read_bytes())
    page.locator("#face").get_by_role("button", name="Lip sync").click()
    studio.wait("told.shot.shot.actors[0].tracks[0]?.name === 'Lip sync'")
    studio.call("shot/seek", seconds=1.0)
    studio.field("Happy").fill("0.7")
    studio.wait("told.pose.face?.happy === 0.7 && told.shot.shot.actors[0].tracks.length === 2")
    page.keyboard.press("Control+z")
    studio.wait("!('happy' in told.pose.face)")

    studio.open(data_file("rigs/cryptovoxels.vrm"))
    expect(page.locator("#face")).to_contain_text("has no morph targets, eye bones or jaw")


def test_the_browser_source_shows_a_vrms_face_over_nothing(local_launch, page):
    studio = Studio(
        local_launch, page, "source:=none", f"character:={data_file('rigs/godette.vrm')}"
    )
    studio.call("set_parameters_atomically", "face_controller", blinks=False)
    instrument(source := page.context.new_page())
    source.goto(studio.running.url.rstrip("/") + "/stage?frame=face")
    source.wait_for_selector("body[data-character]")

    def picture():
        shot = base64.b64decode(source.evaluate(ONE_FRAME).partition(",")[2])
        return np.array(Image.open(io.BytesIO(shot)), int)

    before = picture()
    studio.call("hold", "face_controller", values="blink=1, aa=1")
    source.wait_for_function("() => told.pose?.face?.aa === 1")
    after = picture()
    assert (after[0, 0, 3], after[len(after) // 2, after.shape[1] // 2, 3]) == (0, 255)
    inside = (before[..., 3] == 255) & (after[..., 3] == 255)
    assert (abs(after - before).sum(axis=2)[inside] > 150).sum() > 150
