"""Videos that the page saves, read by OpenCV and by the browser's own decoder."""

from typing import NamedTuple

import numpy as np
import pytest

FIRST_SOUND = """async (bytes) => {
  const context = new OfflineAudioContext(1, 1, 48000);
  const sound = await context.decodeAudioData(new Uint8Array(bytes).buffer).catch(() => null);
  return sound && sound.getChannelData(0).findIndex((sample) => Math.abs(sample) > 0.1) / 48000;
}"""
# Only the video's own frames: the stage is not drawn before or after.
DRAW_WHILE_FILMING = """new MutationObserver(() => {
  window.drawing = document.body.hasAttribute("data-filming");
}).observe(document.body, { attributeFilter: ["data-filming"] })"""


class Film(NamedTuple):
    name: str
    fps: float
    frames: list  # red, green and blue
    first_sound: float | None


def save_film(studio, folder, rate="12 fps"):
    """From its dialog, which is open."""
    cv2, dialog = pytest.importorskip("cv2"), studio.page.get_by_role("dialog")
    dialog.get_by_label("Size").select_option(index=2)
    for choice in dialog.get_by_label("Frame rate").all():
        choice.select_option(rate)
    studio.page.evaluate(DRAW_WHILE_FILMING)
    with studio.page.expect_download() as download:
        studio.press("Save video")
    download.value.save_as(path := folder / download.value.suggested_filename)
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame[..., ::-1].astype(int))
    sound = studio.page.evaluate(FIRST_SOUND, [*path.read_bytes()])
    return Film(path.stem, video.get(cv2.CAP_PROP_FPS), frames, sound)


def is_wood(frame):
    """The mannequin's colour."""
    red, green, blue = np.moveaxis(frame, 2, 0)
    return (red > 130) & (red > green + 15) & (green > blue + 20)
