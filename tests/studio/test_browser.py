"""The page in a real browser, on the real graph."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio, instrument, photograph
from tests.support.data import data_file
from tests.support.motion import Player
from tests.support.rigs import Variant

HOSTILE = "<img src=x onerror=alert(1)>"
GAMEPAD = """
window.pad = { connected: true, axes: [], buttons: Array.from({ length: 17 }, () => ({})) };
navigator.getGamepads = () => [null, pad];
"""
SPARE_FINGERS = """version: 1
ties:
  - {source: left thumb, input: flexion, joint: leftUpperArm, output: roll}
  - {source: left ring, input: flexion, joint: rightUpperArm, output: roll}
  - {source: right little, input: flexion, joint: head, output: pitch}
"""


def test_a_newcomer_performs_records_and_changes_the_character(local_launch, page):
    page.add_init_script(GAMEPAD)
    studio = Studio(local_launch, page)
    for job in (
        take_over_from_the_demo,
        move_the_virtual_hands,
        record_trim_and_export,
        use_the_switches,
        work_the_spare_fingers,
        drop_characters,
    ):
        job(studio, page)
    assert studio.running.stop() == 0
    assert "Traceback" not in studio.running.output


def take_over_from_the_demo(studio, page):
    status = page.locator("#status")
    expect(page.locator(".lanes, #outliner .entry, #inspector .panel:not(#face)")).to_have_count(0)
    studio.press("Pose", exact=True)
    expect(status).to_contain_text("The demo waits for Perform")
    studio.press("Perform", exact=True)
    expect(status).to_contain_text("Playing the synthetic demo")
    # Left-handed, the demo's other hand waves, and the puppet stays on its feet.
    studio.until(lambda: studio.at("rightHand")[2] > 1.4 or studio.at("leftHand")[2] > 1.4)
    studio.press("Left-handed")
    expect(page.locator("#finger-card h3").first).to_have_text("Left hand")
    studio.wait("!told.hands.some((one) => one.settled === 1)")
    studio.wait("told.hands.filter((one) => one.settled === 1).length === 2")
    studio.until(lambda: studio.at("rightHand")[2] > 1.4 or studio.at("leftHand")[2] > 1.4)
    assert studio.at("hips")[2] > 0.88
    studio.press("Left-handed")
    studio.press("Perform with mouse and keys")
    expect(status).to_contain_text("The demo waits while you perform")
    studio.wait("told.hands.every((one) => one.settled === 1) && told.hands.length === 2")


def move_the_virtual_hands(studio, page):
    studio.press("Strings")
    studio.press("Recentre")
    studio.until(lambda: studio.at("hips")[2] > 0.88)
    standing, hips = studio.top_of_the_wood(), studio.at("hips")
    studio.drag("body", 0.5, 1)
    studio.until(lambda: studio.at("hips")[2] < hips[2] - 0.25)
    studio.until(lambda: studio.top_of_the_wood() > standing + 40)

    page.locator("#pad-body").dblclick()
    studio.drag("arms", 0.2, 0)
    studio.until(lambda: min(studio.at("leftHand")[2], studio.at("rightHand")[2]) > 1.5)
    page.keyboard.press("1")
    studio.until(lambda: studio.at("rightHand")[2] < 1 and studio.at("leftHand")[2] > 1.5)
    page.keyboard.down("3")
    studio.until(lambda: studio.at("rightFoot")[2] > 0.25)
    studio.press("Back")
    expect(page.locator("#finger-card")).to_contain_text("from the back")
    studio.until(lambda: studio.at("leftFoot")[2] > 0.25 and studio.at("rightFoot")[2] < 0.1)
    page.keyboard.up("3")
    studio.press("Front")


def record_trim_and_export(studio, page):
    (transport, project), name = map(studio.told, ("transport", "project")), f"{HOSTILE} wrap"
    studio.field("Count-in").select_option("1")
    studio.wait("told.transport.count_in === 1")
    page.keyboard.press("r")
    studio.wait("told.transport.state === 'recording' && told.transport.seconds > 1")
    standing = studio.at("hips")[2]
    studio.drag("body", 0.5, 1)
    studio.until(lambda: studio.at("hips")[2] < standing - 0.25)
    page.evaluate("pad.buttons[9].pressed = true")
    studio.field("Take name").fill(name[:-4])
    page.keyboard.type("wrap\n")  # not as shortcuts
    studio.until(lambda: [take["name"] for take in project()["takes"]] == [name])
    assert transport()["state"] == "idle"

    studio.press("Delete the take")
    expect(page.locator("#takes li")).to_have_count(0)
    for key in ("Control", "z", "z"):  # held, it must not undo the renaming too
        page.keyboard.down(key)
    for key in ("z", "Control"):
        page.keyboard.up(key)
    studio.press(f"Play {name}")
    studio.pull(studio.middle(page.locator(".take .span .end")), studio.on_ruler(0.5, ".lane.take"))
    studio.until(lambda: transport()["state"] == "paused" and project()["takes"][0]["trim"])
    studio.until(lambda: studio.at("hips")[2] > standing - 0.01)  # though the hands are still low
    with page.expect_download() as download:
        studio.press("Export")
    times, (_, end) = (
        Player(download.value.path().read_bytes()).times,
        project()["takes"][0]["trim"],
    )
    assert (times[-1], end) == pytest.approx((0.5, 0.5), abs=0.1)
    page.keyboard.press("Escape")
    studio.until(lambda: studio.at("hips")[2] < standing - 0.25)
    page.locator("#pad-body").dblclick()


def use_the_switches(studio, page):
    studio.press("Follow")
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "true")
    studio.press("Calibrate fingers")
    expect(page.locator(".prompt")).to_be_visible()
    page.locator(".prompt").get_by_role("button", name="Cancel").click()
    expect(page.locator(".prompt")).to_be_hidden()


def work_the_spare_fingers(studio, page):
    studio.drop("spare.yaml", SPARE_FINGERS.encode())
    expect(page.locator(".finger-keys button:visible")).to_have_count(7)
    studio.wait("!told.hands.some((one) => one.settled === 1)")
    studio.wait("told.hands.filter((one) => one.settled === 1).length === 2")
    for key, role in (("5", "leftUpperArm"), ("6", "rightUpperArm"), ("0", "head")):
        joint = studio.joint(role)
        rest = studio.joints()[joint, 3:]
        page.keyboard.down(key)
        studio.until(lambda j=joint, rest=rest: abs(studio.joints()[j, 3:] @ rest) < np.cos(0.1))
        page.keyboard.up(key)
    studio.field("Scheme").select_option("marionette")
    studio.press("Put the virtual hands away")


def drop_characters(studio, page):
    name, body = f"{HOSTILE}.glb", page.locator("body")
    studio.press("Pose", exact=True)  # where it keeps still
    studio.drop("fox.glb", data_file("rigs/fox.glb").read_bytes()[:2000])
    expect(studio.toast).to_contain_text("fox.glb: ")
    standing = studio.top_of_the_wood()
    studio.drop(name, Variant().in_centimetres().renamed(lambda _: "<b>").gltf.to_glb())
    expect(body).to_have_attribute("data-character", name)
    expect(page.locator("#character-name")).to_have_text(name)
    studio.press("Close the role editor")  # its names say nothing, so its limbs are in doubt
    studio.until(lambda: abs(studio.top_of_the_wood() - standing) < 4)
    studio.open(data_file("rigs/cryptovoxels.vrm"))
    expect(body).to_have_attribute("data-character", "cryptovoxels.vrm")
    studio.pick("Open", "Mannequin")
    expect(body).to_have_attribute("data-character", "mannequin")


def test_two_puppets_with_two_performers_share_a_studio(launch, page):
    hero = data_file("rigs/kenney_zombie.glb")
    running = launch("left_source:=none", f"right_character:={hero}", name="duet")
    left, right = (launch.probe(side) for side in ("/left", "/right"))
    instrument(page)
    page.goto(running.url)
    expect(page.locator("body")).to_have_attribute("data-guests", "kenney_zombie.glb")
    expect(page.locator("body")).to_have_attribute("data-character", "mannequin")

    def halves():
        pixels = photograph(page, 340, 200, 420, 340)
        return pixels[:, :190], pixels[:, 230:]

    # Not in every pair of pictures: the page may still be settling, or a shadow may cross over.
    left.until(lambda: [*map(np.array_equal, halves(), halves())] == [True, False], seconds=60)

    page.locator("#puppets").get_by_role("button", name="right").click()
    expect(page.locator("body")).to_have_attribute("data-guests", "mannequin")
    page.get_by_role("button", name="Left-handed").click()
    controls = right.latched("controls")
    right.until(lambda: controls()["body_hand"] == "left")
    assert left.latched("controls")()["body_hand"] == "right"


def test_a_dropped_clip_is_reduced_edited_and_exported(local_launch, page):
    studio, name = Studio(local_launch, page, "source:=none"), f"{HOSTILE}.bvh"
    clip, transport = map(studio.told, ("clip", "transport"))
    studio.drop(name, data_file("bvh/cmu_12_01_walk.bvh").read_bytes())
    expect(page.locator("#source")).to_contain_text("4.3 s at 120 fps")
    expect(page.locator("#source")).to_contain_text("Calibration T-pose dropped")
    expect(page.locator("#source h3")).to_have_text(name)

    studio.field("Tolerance").fill("1.7")
    studio.wait("told.clip.result?.report.tolerance_mm === 50")
    result = clip()["result"]
    expect(page.locator(".headline b")).to_have_text(f"{result['report']['keys']} keys")

    start, end = result["contacts"]["leftFoot"][1]
    untouched = page.locator("[data-lane=leftToes] .span").first.element_handle()
    studio.pull(*(studio.on_ruler(end - by, "[data-lane=leftFoot]") for by in (0.015, 0.25)))
    studio.until(lambda: clip()["result"]["contacts"] != result["contacts"])
    edited = clip()["result"]["contacts"]
    assert edited["leftFoot"][1] == pytest.approx([start, end - 0.235], abs=0.02)
    assert edited["leftToes"] == result["contacts"]["leftToes"]
    assert untouched.evaluate("(one) => one.isConnected")

    studio.drop("contacts.yaml", b"leftHand: [[1, 2]]")
    expect(page.locator("[data-lane=leftHand] .span")).to_have_count(1)
    studio.drop("cut.bvh", b"HIERARCHY")
    expect(studio.toast).to_contain_text("cut.bvh: ")
    studio.wait("told.clip.state === 'ready' && told.clip.result.contacts.leftHand?.length")

    keys = clip()["result"]["report"]["key_times"]
    studio.press("Previous key")
    studio.until(lambda: min(abs(np.array(keys) - transport()["playhead"])) < 1e-6)
    with page.expect_download() as download:
        studio.press("Export GLB")
    assert Player(download.value.path().read_bytes()).times == pytest.approx(keys, abs=1e-3)

    studio.press("Close the clip")
    expect(page.locator("#timeline.live")).to_be_visible()
