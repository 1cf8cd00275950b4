"""What a newcomer meets in a real browser: the guide, quick presses and a broken connection."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.cup import cup_glb
from tests.support.shots import beeps

KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    window.socket = this;
  }
}"""
DELAY_MESSAGES = "() => { window.unsent = []; socket.send = (text) => unsent.push(text); }"
SEND_MESSAGES = "() => { delete socket.send; for (const text of unsent) socket.send(text); }"


def test_a_first_visit(local_launch, page):
    page.add_init_script(KEEP_SOCKET)
    studio = Studio(local_launch, page, "source:=virtual")
    follow_the_guide(studio, page)
    arm_two_parts_before_an_answer(studio, page)
    add_a_camera_through_another(studio, page)
    see_every_button_of_a_character(studio, page)
    lose_the_connection(studio, page)


def follow_the_guide(studio, page):
    # Scripts run in the order of adding, so this undoes what hides the guide from other tests.
    page.add_init_script("localStorage.removeItem('guided')")
    page.reload()
    expect(guide := page.locator("#guide")).to_contain_text("2/3")
    assert studio.box(guide)[0] > page.viewport_size["width"] / 2 + 50  # clear of the puppet
    studio.press("Skip")
    expect(guide).to_be_hidden()
    assert studio.read("localStorage.getItem('guided')")


def arm_two_parts_before_an_answer(studio, page):
    studio.press("Shot", exact=True)
    expect(arming := page.locator(".arming")).to_contain_text("Right arm")
    page.evaluate(DELAY_MESSAGES)
    for part in ("Left arm", "Right arm"):
        arming.get_by_role("button", name=part).click()
    page.evaluate(SEND_MESSAGES)
    studio.wait("told.transport.layering.armed.includes('rightArm')")
    assert studio.read("told.transport.layering.armed") == ["leftArm", "rightArm"]
    for part in ("Left arm", "Right arm"):
        arming.get_by_role("button", name=part).click()


def add_a_camera_through_another(studio, page):
    studio.pick("Add", "Camera at this view")
    expect(gate := page.locator("#gate")).to_be_visible()
    for label, value in (("Up", 3), ("Roll", 10), ("Field of view", 20)):
        studio.enter(label, value)
    studio.wait("view.camera.fov < 21")
    studio.pick("Add", "Camera at this view")
    studio.wait("told.shot.shot.actors.length === 3")
    first, second = studio.read("told.shot.shot.actors.slice(1)")
    assert second["placement"] == pytest.approx(first["placement"], abs=1e-4)
    assert second["field_of_view"] == pytest.approx(np.radians(20))
    expect(studio.field("Name")).to_have_value(second["name"])
    expect(page.get_by_role("button", name="Move to this view")).to_be_disabled()
    expect(gate).to_be_visible()


def see_every_button_of_a_character(studio, page):
    studio.drop("cup.glb", cup_glb())
    expect(studio.field("Name")).to_have_value("cup")
    page.locator("#outliner").get_by_role("button", name="mannequin").click()
    left, _, width, _ = studio.box(page.get_by_role("button", name="Gaze…"))
    assert left + width < page.viewport_size["width"] - 12


def lose_the_connection(studio, page):
    """The audio that it cut off arrives, and the hands that were put away stay away."""
    studio.press("Put the virtual hands away")
    page.route(audio := re.compile(r"/audio\?puppet=$"), lambda route: route.abort(), times=1)
    with page.expect_event("requestfailed", lambda request: bool(audio.search(request.url))):
        studio.drop("line.wav", beeps(1, [0.1]))
    with page.expect_response(audio):
        page.evaluate("() => { delete told.options; socket.close(); }")
    studio.wait("told.options")
    expect(page.get_by_role("button", name="Perform with mouse and keys")).to_be_visible()
