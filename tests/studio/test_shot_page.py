"""One shot in a real browser: its audio, a cycle, and a video of it."""

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.project.project import Project
from tests.support.browser import Studio
from tests.support.shots import add_take, beeps, gliding

# Each voice that the loudspeakers are given: how long until it begins, where in the file, how long.
VOICES = """
window.voices = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, from, length) {
  if (this.context instanceof AudioContext)
    voices.push([when - this.context.currentTime, from, length]);
  start.call(this, when, from, length);
};"""
# The shares of its width at which a waveform is tall.
LOUD = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 4, canvas.width, 1);
  const tall = [...Array(canvas.width).keys()].filter((x) => data[4 * x + 3]);
  return tall.map((x) => x / canvas.width);
}"""
SOUND = """async (bytes) => {
  const context = new OfflineAudioContext(1, 1, 48000);
  const sound = await context.decodeAudioData(new Uint8Array(bytes).buffer);
  return sound.getChannelData(0).findIndex((sample) => Math.abs(sample) > 0.1) / 48000;
}"""


def test_a_shot_is_heard_drawn_closed_and_filmed(launch, page, tmp_path, mannequin):
    cv2 = pytest.importorskip("cv2")
    project = Project(tmp_path / "shot.puppet")
    take = add_take(project, mannequin, gliding(mannequin, 2, 0.5))
    project.trim(take, 1.0, 1.5)
    project.close()
    page.add_init_script(VOICES)
    studio = Studio(launch, page, "source:=none", f"project:={project.store.path}")
    audio, transport, timeline = map(studio.told, ("audio", "transport", "timeline"))

    def voice(condition):
        new = "() => voices.splice(0)"
        return studio.until(lambda: [one for one in page.evaluate(new) if condition(*one)])[0]

    studio.drop("<b>.wav", beeps(3, [1.0]))
    expect(page.locator("#toast")).to_have_text("The audio is _b_.wav")
    studio.drop("cut.wav", b"RIFF\0\0\0\0WAVEnothing")
    expect(page.locator("#toast")).to_contain_text("cut.wav: this browser cannot play it")
    studio.press("Audio", exact=True)
    page.get_by_label("Begins at").fill("0.25")
    page.keyboard.press("Enter")
    studio.until(lambda: audio()["offset"] == 0.25)
    studio.press("Audio", exact=True)

    # The trimmed half second is 0.75 to 1.25 s of the file.
    studio.press("Play Take 1")
    _, start, length = voice(lambda wait, start, length: start < 1)
    assert start >= 0.75 - 0.03
    assert start + length == pytest.approx(1.25)
    loud = studio.until(lambda: page.locator(".trim .waveform").evaluate(LOUD))
    assert np.mean(loud) == pytest.approx(1.275 / 2, abs=0.03)

    studio.press("Video…")
    page.get_by_label("Size").select_option("640 × 360")  # noqa: RUF001
    page.get_by_role("dialog").get_by_label("Frame rate").select_option("12 fps")
    page.evaluate("""addEventListener("click", () => { window.drawing = true; }, { once: true })""")
    with page.expect_download() as download:
        studio.press("Save video")
    page.evaluate("window.drawing = false")
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    video, across = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        blue, green, red = frame.astype(int).transpose(2, 0, 1)
        across.append(np.nonzero((red > 130) & (red > green + 15) & (green > blue + 20))[1].mean())
    assert (path.stem, len(across), video.get(cv2.CAP_PROP_FPS)) == ("Take 1", 6, 12)
    assert np.diff(across) == pytest.approx([4.7] * 5, abs=1.5)  # pixels, at a steady pace
    assert page.evaluate(SOUND, [*path.read_bytes()]) == pytest.approx(0.25, abs=0.03)

    studio.press("Cycle…")
    studio.press("Make the cycle")
    expect(page.locator("#toast")).to_have_text("Made Take 1 cycle")
    assert "has no hands to solve again" in studio.probe.ask("keyframe_recorder/solve").reason

    assert studio.probe.set("keyframe_recorder", count_in=10.0).successful
    studio.press("Record", exact=True)
    expect(page.locator("#prompter")).to_be_visible()
    assert voice(lambda wait, start, length: wait > 0.5)[1:] == pytest.approx([0, 3])
    page.locator(".record").click()
    studio.until(lambda: transport()["state"] == "idle")

    studio.press("Pose", exact=True)
    studio.until(lambda: timeline()["on_stage"])
    expect(page.locator(".sheet + .audio-lane")).to_be_visible()
    page.get_by_label("Frame", exact=True).fill("30")
    page.keyboard.press("Enter")
    assert voice(lambda wait, start, length: length < 0.11)[1:] == pytest.approx([1.0, 0.1])
    studio.press("Audio", exact=True)
    studio.press("Remove")
    expect(page.locator(".sheet + .audio-lane")).to_be_hidden()
    studio.press("Put back _b_.wav")
    studio.until(lambda: (audio()["name"], audio()["offset"]) == ("_b_.wav", 0.25))


def test_a_refused_join_says_why_in_its_dialog_which_can_try_again(
    launch, page, tmp_path, mannequin
):
    project = Project(tmp_path / "shot.puppet")
    for _ in range(3):
        add_take(project, mannequin, gliding(mannequin, 2, 0.5))
    project.close()
    studio = Studio(launch, page, "source:=none", f"project:={project.store.path}")
    studio.press("Play Take 1")
    studio.press("Join…")
    assert studio.probe.ask("keyframe_recorder/delete", take="Take 2").successful
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Join").click()
    expect(dialog.locator(".note")).to_contain_text("no take")
    dialog.get_by_label("Then").select_option("Take 3")
    dialog.get_by_role("button", name="Join").click()
    expect(page.locator("#toast")).to_have_text("Made Take 1 + Take 3")
    expect(dialog).to_have_count(0)
