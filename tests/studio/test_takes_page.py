"""Takes in a real browser: their list, audio and video, and who gets each key and click."""

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.project.project import Project
from tests.support.browser import Studio
from tests.support.films import is_wood, save_film
from tests.support.shots import add_take, beeps, gliding

TAKES = 8
# Each voice that the loudspeakers are given: how long until it begins, where in the file, how long.
VOICES = """
window.voices = [];
const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when, from, length) {
  if (this.context instanceof AudioContext)
    voices.push([when - this.context.currentTime, from, length]);
  start.call(this, when, from, length);
};"""
# The pixels of the window at which a waveform is tall.
LOUD = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 4, canvas.width, 1);
  const tall = [...Array(canvas.width).keys()].filter((x) => data[4 * x + 3]);
  return tall.map((x) => canvas.getBoundingClientRect().left + x / devicePixelRatio);
}"""


def test_takes_are_heard_filmed_and_edited_with_no_stray_key_or_click(
    local_launch, page, tmp_path, mannequin
):
    project = Project(tmp_path / "shot.puppet")
    for _ in range(TAKES):
        add_take(project, mannequin, gliding(mannequin, 2, 0.5))
    project.close()
    page.add_init_script(VOICES)
    studio = Studio(local_launch, page, "source:=virtual", f"project:={project.store.path}")
    for job in (
        click_in_the_list,
        hear_and_film_a_take,
        keep_keys_where_they_belong,
        explain_refusals,
        film_a_cycle,
        cancel_a_job,
        pose_and_film,
        record_after_one_another,
        lose_the_graph,
    ):
        job(studio, page)


def voice(studio, condition):
    return studio.until(lambda: [v for v in studio.read("voices.splice(0)") if condition(*v)])[0]


def takes(studio):
    return [take["name"] for take in studio.read("told.project.takes")]


def answered(studio):
    """Once all that the page has asked for is done. Its own calls reach the editor first."""
    studio.page.evaluate("drawn()")
    studio.call("shot/discard")
    studio.page.evaluate("drawn()")


def click_in_the_list(studio, page):
    play = studio.field("Play Take 6")
    place = studio.middle(play)
    page.mouse.move(*place)
    page.mouse.down()
    assert (studio.middle(play) == place).all()
    page.mouse.up()
    studio.wait("told.transport.take === 6 && told.transport.running")
    assert (studio.middle(studio.field("Pause Take 6")) == place).all()

    studio.press("Delete the take")
    studio.until(lambda: len(takes(studio)) == TAKES - 1)
    studio.press("Take 7 0:02")
    page.mouse.move(*studio.middle(page.get_by_role("button", name="Add to shot")))
    for count in (1, 2):  # a double click, whose first is answered before its second
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        studio.wait("told.shot.end > 0")
        answered(studio)
    assert studio.read("told.shot.end") == 2
    page.keyboard.press("Control+z")
    studio.wait("told.project.undo.startsWith('Deleted')")
    page.keyboard.press("Escape")
    studio.wait("told.transport.showing === 'live'")


def hear_and_film_a_take(studio, page):
    studio.drop("<b>.wav", beeps(3, [1.0]))
    studio.press("_b_.wav", exact=True)
    studio.drop("cut.wav", b"RIFF\0\0\0\0WAVEnothing")
    expect(studio.toast).to_contain_text("cut.wav: this browser cannot play it")
    studio.enter("Begins at", 0.25)
    studio.wait("told.audio.offset === 0.25")

    # The trimmed half second is 0.75 to 1.25 s of the file.
    studio.call("trim", take="Take 1", start=1.0, end=1.5)
    studio.press("Play Take 1")
    _, start, length = voice(studio, lambda wait, start, length: start < 1)
    assert start >= 0.75 - 0.03
    assert start + length == pytest.approx(1.25)
    loud = studio.until(lambda: page.locator(".lane.audio canvas").evaluate(LOUD))
    assert np.mean(loud) == pytest.approx(studio.on_ruler(1.275)[0], abs=6)

    studio.press("Video…")
    film = save_film(studio, studio.running.log.parent)
    across = [np.nonzero(is_wood(frame))[1].mean() for frame in film.frames]
    assert (film.name, len(across), film.fps) == ("Take 1", 6, 12)
    assert np.diff(across) == pytest.approx([4.7] * 5, abs=1.5)  # pixels, at a steady pace
    assert film.first_sound == pytest.approx(0.25, abs=0.03)


def keep_keys_where_they_belong(studio, page):
    keyboard = page.keyboard

    def plays(wanted=True):
        answered(studio)
        return studio.read("told.transport.showing === 'take' && told.transport.running") == wanted

    # Closing a menu, a dialog, a panel or a field leaves the take playing.
    for name in ("Open", "Join…", "Edit", "Shortcuts"):
        studio.press(name, exact=True)
        keyboard.press("Escape")
        assert plays(), name
    studio.field("Take name").press_sequentially("r x")
    keyboard.press("Escape")
    assert plays()
    expect(studio.field("Take name")).to_have_value("Take 1")

    studio.field("Frame").click()  # while it runs
    page.evaluate("drawn().then(drawn).then(drawn)")
    keyboard.type("30\n")
    studio.wait("told.transport.playhead === 1.25 && !told.transport.running")
    keyboard.press("Space")
    studio.wait("told.transport.running")

    page.locator("#outliner").get_by_role("button", name="_b_.wav").click()
    left, top, width, height = studio.box(studio.field("Volume"))
    studio.pull((left + width / 2, top + height / 2), (left + width * 0.75, top + height / 2))
    studio.wait("told.audio.volume > 1.2")
    volume = studio.read("told.audio.volume")
    keyboard.press("Space")
    studio.wait("!told.transport.running")
    frame = int(studio.field("Frame").input_value())
    keyboard.press("ArrowRight")
    studio.until(lambda: int(studio.field("Frame").input_value()) > frame)
    assert studio.read("told.audio.volume") == volume

    # A control that Tab has reached gets them.
    keyboard.press("Shift+Tab")
    keyboard.press("Tab")
    keyboard.press("ArrowLeft")
    studio.wait(f"told.audio.volume < {volume}")
    page.mouse.click(550, 120)


def explain_refusals(studio, page):
    studio.enter("Begins at", 10**6)
    expect(studio.toast).to_contain_text("Begins at must be")
    gap = studio.middle(studio.toast) - studio.middle(studio.field("Begins at"))
    assert np.abs(gap).max() < 120
    expect(studio.field("Begins at")).to_have_value("0.25")

    studio.drop(f"{'a long name ' * 60}.wav", b"nothing")
    expect(studio.toast).to_contain_text("cannot play it")
    _, top, _, height = studio.box(studio.toast)
    assert top + height < studio.page.evaluate("pixelOf([0, 0, 1.75])[1]")
    studio.press("Close the message")
    expect(studio.toast).to_be_hidden()

    studio.press("Take 1 trimmed")
    studio.press("Join…")
    studio.call("delete", take="Take 2")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Join").click()
    expect(dialog.locator(".note")).to_contain_text("No take")
    dialog.get_by_label("Then").select_option(label="Take 3")
    dialog.get_by_role("button", name="Join").click()
    expect(studio.toast).to_have_text("Made Take 1 + Take 3")
    expect(dialog).to_have_count(0)
    expect(page.locator("#takes li").first).to_be_in_viewport(ratio=0.9)  # it was at the end


def film_a_cycle(studio, page):
    studio.press("Take 1 trimmed")
    studio.press("Cycle…")
    studio.press("Make the cycle")
    expect(studio.toast).to_have_text("Made Take 1 cycle")
    expect(page.get_by_role("button", name="Solve again")).to_be_disabled()
    studio.press("Video…")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("with the audio")
    left = studio.box(page.locator(".take .span"))[0]
    assert left == pytest.approx(studio.on_ruler(1)[0], abs=2)  # where it was cut from
    studio.call("adjust_audio", offset=-2.5)
    expect(dialog).to_contain_text("It is silent: it covers 0:01.0 to 0:01.5 of the shot")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+z")
    studio.wait("told.audio.offset === 0.25")


def cancel_a_job(studio, page):
    studio.call("shot/add_strip", take="Take 3")
    studio.call("shot/adjust_strip", repeats=1500)
    studio.call("shot/export")
    page.locator("#jobs").get_by_role("button", name="Cancel").click()
    studio.wait("told.jobs.jobs.some((job) => job.state === 'cancelled')")
    expect(page.locator("#jobs .panel")).to_have_count(0)
    studio.call("shot/delete_strip")


def pose_and_film(studio, page):
    keyboard = page.keyboard
    studio.press("Pose", exact=True)
    studio.wait("told.timeline.on_stage")
    expect(page.locator(".lane.audio")).to_be_visible()
    studio.enter("Frame", 30)
    snippet = voice(studio, lambda wait, start, length: length < 0.11 and start == pytest.approx(1))
    assert snippet[2] == pytest.approx(0.1)
    keyboard.press("i")
    studio.wait("told.project.keys.length === 2")

    studio.press("Save a video")
    page.get_by_role("dialog").get_by_label("Frame rate").select_option("120 fps")
    studio.press("Save video")
    page.wait_for_selector("body[data-filming]")
    keyboard.press("x")
    keyboard.press("Escape")
    page.wait_for_selector("body:not([data-filming])")
    answered(studio)
    assert studio.read("told.project.keys.length") == 2
    assert "Saved" not in studio.toast.text_content()

    keyboard.press("x")
    studio.enter("Length in seconds", 0.1)
    studio.wait("told.timeline.length === 2")
    films = []
    for part in ("None selected", "Chest"):
        studio.field("Selected part").select_option(label=part)
        studio.wait(f"told.timeline.selected.length === {len(films)}")
        studio.press("Save a video")
        films.append(save_film(studio, studio.running.log.parent).frames[0])
    assert is_wood(films[0]).mean() > 0.01
    assert (np.abs(films[0] - films[1]).max(axis=2) > 40).sum() < 20  # no tint

    page.locator("#outliner").get_by_role("button", name="_b_.wav").click()
    studio.press("Remove the audio")
    expect(page.locator(".lane.audio")).to_have_count(0)
    studio.press("Undo")
    studio.wait("told.audio.name === '_b_.wav' && told.audio.offset === 0.25")
    studio.press("Perform", exact=True)


def record_after_one_another(studio, page):
    studio.set(count_in=10.0)
    studio.press("Record", exact=True)
    expect(page.locator("#prompter")).to_be_visible()
    assert voice(studio, lambda wait, start, length: wait > 0.5)[1:] == pytest.approx([0, 3])
    page.keyboard.press("Escape")
    studio.wait("told.transport.state === 'idle'")

    # With no count-in, the hands have the puppet from the take's start.
    studio.set(count_in=0.0)
    page.keyboard.press("r")
    studio.wait("told.transport.state === 'recording'")
    assert [hand["settled"] for hand in studio.read("told.hands")] == [1, 1]
    studio.wait("told.transport.seconds > 0.2")
    page.keyboard.press("r")
    studio.wait("told.transport.state === 'idle'")

    standing = studio.at("hips")[2]
    for hand in ("left", "right"):  # while one hand is high, whose job the other then takes
        page.keyboard.down("i")
        studio.until(lambda: studio.at("leftHand")[2] > 1.5)
        page.keyboard.up("i")
        studio.press("Left-handed")
        studio.wait(f"told.controls.body_hand === '{hand}'")
        page.keyboard.down("3")  # which lifts a foot once the hands have settled into their jobs
        studio.until(lambda: max(studio.at("leftFoot")[2], studio.at("rightFoot")[2]) > 0.25)
        page.keyboard.up("3")
        assert studio.at("hips")[2] == pytest.approx(standing, abs=0.05)

    studio.press("Hands-free")
    studio.wait("told.transport.state === 'recording'")


def lose_the_graph(studio, page):
    expect(page.locator(".record")).to_have_text("Stop")
    studio.running.kill()
    expect(page.locator("#alarm")).to_contain_text("The graph has stopped")
    expect(page.locator(".record")).to_have_text("Record")
    expect(page.locator("body")).to_have_attribute("data-transport", "idle")
    studio.enter("Take name", "Lost")
    expect(studio.toast).to_have_text("The graph has stopped, so that was not done")
    expect(studio.field("Take name")).not_to_have_value("Lost")


def test_a_typed_frame_is_set_though_the_playhead_has_just_come_to_it(
    local_launch, page, tmp_path, mannequin
):
    project, sent = Project(tmp_path / "shot.puppet"), []
    add_take(project, mannequin, gliding(mannequin, 2, 0.5))
    project.close()
    page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    studio = Studio(local_launch, page, "source:=none", f"project:={project.store.path}")
    studio.call("play", take="1", paused=True)
    studio.field("Frame").click()
    page.keyboard.type("30")
    studio.call("shot/seek", seconds=1.25)
    studio.wait("told.transport.playhead === 1.25")
    answered(studio)
    sent.clear()
    page.keyboard.press("Enter")
    answered(studio)
    assert sum("shot/seek" in text for text in sent) == 1
