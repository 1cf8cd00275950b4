"""The page in a real browser, on the real graph."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio, instrument, photograph
from tests.support.data import data_file
from tests.support.motion import Player
from tests.support.rigs import Variant

GAMEPAD = """
window.pad = { connected: true, axes: [], buttons: Array.from({ length: 17 }, () => ({})) };
navigator.getGamepads = () => [null, pad];
"""


def test_the_character_follows_the_virtual_hands(launch, page):
    studio = Studio(launch, page, "source:=virtual")
    expect(page.get_by_text("in control")).to_have_count(2)
    studio.press("Strings")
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

    page.close()
    studio.until(lambda: studio.at("leftFoot")[2] < 0.1 and studio.at("rightHand")[2] < 1)


def test_the_demo_steps_aside_and_the_buttons_reach_their_nodes(launch, page):
    studio = Studio(launch, page)
    studio.press("Pose", exact=True)
    expect(page.locator("#status")).to_contain_text("The demo waits for Perform")
    studio.press("Perform", exact=True)
    expect(page.locator("#status")).to_contain_text("Playing the synthetic demo")
    studio.press("Perform with mouse and keys")
    expect(page.locator("#status")).to_contain_text("Paused for other hands")
    studio.press("Left-handed")
    expect(page.locator("#finger-card h3").first).to_have_text("Left hand")
    studio.press("Follow")
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "true")
    studio.press("Calibrate fingers")
    expect(page.locator(".prompt")).to_be_visible()
    expect(page.locator("#toast")).to_contain_text("hardly moved")
    assert studio.running.stop() == 0
    expect(page.locator("#status")).to_contain_text("The graph has stopped")
    assert "Traceback" not in studio.running.output


def test_dropping_characters(launch, page):
    studio, name = Studio(launch, page, "source:=none"), "<img src=x onerror=alert(1)>.glb"
    studio.drop("fox.glb", data_file("rigs/fox.glb").read_bytes()[:2000])
    expect(page.locator("#toast")).to_contain_text("fox.glb: ")
    standing = studio.top_of_the_wood()
    studio.drop(name, Variant().in_centimetres().renamed(lambda _: "<b>").gltf.to_glb())
    expect(page.locator("body")).to_have_attribute("data-character", name)
    expect(page.locator("#character-name")).to_have_text(name)
    studio.press("Close the role editor")  # its names say nothing, so its limbs are in doubt
    studio.until(lambda: abs(studio.top_of_the_wood() - standing) < 4)
    page.locator("#files").set_input_files(data_file("rigs/cryptovoxels.vrm"))
    expect(page.locator("body")).to_have_attribute("data-character", "cryptovoxels.vrm")
    studio.press("Mannequin")
    expect(page.locator("body")).to_have_attribute("data-character", "mannequin")


def test_takes_from_the_keyboard_a_gamepad_and_the_list(launch, page):
    page.add_init_script(GAMEPAD)
    studio, name = Studio(launch, page, "source:=virtual"), "<img src=x onerror=alert(1)> wrap"
    transport, project = map(studio.told, ("transport", "project"))
    expect(page.get_by_text("in control")).to_have_count(2)
    page.get_by_label("Count-in").select_option("1")
    studio.until(lambda: transport()["count_in"] == 1)
    page.keyboard.press("r")
    studio.until(lambda: transport()["state"] == "recording" and transport()["seconds"] > 1)
    standing = studio.at("hips")[2]
    studio.drag("body", 0.5, 1)
    studio.until(lambda: studio.at("hips")[2] < standing - 0.25)
    page.evaluate("pad.buttons[9].pressed = true")
    page.get_by_label("Take name").fill(name[:-4])
    page.keyboard.type("wrap\n")  # not as shortcuts
    studio.until(lambda: [take["name"] for take in project()["takes"]] == [name])
    studio.until(lambda: transport()["state"] == "idle")

    studio.press("Delete")
    expect(page.locator("#takes li")).to_have_count(0)
    for key in ("Control", "z", "z"):  # held, it must not undo the renaming too
        page.keyboard.down(key)
    for key in ("z", "Control"):
        page.keyboard.up(key)
    studio.press(f"Play {name}")
    left, top, width, _ = studio.box(page.locator(".trim"))
    (take,) = project()["takes"]
    half_a_second = (width - 10) * 0.5e9 / (take["end"] - take["start"])
    studio.pull((left + width - 5, top + 15), (left + 5 + half_a_second, top + 15))
    studio.until(lambda: transport()["state"] == "paused" and project()["takes"][0]["trim"])
    studio.until(lambda: studio.at("hips")[2] > standing - 0.01)  # though the hands are still low
    with page.expect_download() as download:
        studio.press("Export")
    times = Player(download.value.path().read_bytes()).times
    assert times[-1] == pytest.approx(project()["takes"][0]["trim"][1], abs=0.1)
    page.keyboard.press("Escape")
    studio.until(lambda: studio.at("hips")[2] < standing - 0.25)
    studio.press("Hands-free")
    studio.until(lambda: transport()["automatic"])


def test_two_puppets_with_two_performers_share_a_studio(launch, page):
    hero = data_file("rigs/kenney_zombie.glb")
    running = launch("left_source:=none", f"right_character:={hero}", name="duet")
    left, right = (launch.probe(side) for side in ("/left", "/right"))
    instrument(page)
    page.goto(running.url)
    expect(page.locator("body")).to_have_attribute("data-guests", "kenney_zombie.glb")
    expect(page.locator("body")).to_have_attribute("data-character", "mannequin")

    def halves():
        pixels = photograph(page, 290, 180, 420, 340)
        return pixels[:, :190], pixels[:, 230:]

    # Not in every pair of pictures: the page may still be settling, or a shadow may cross over.
    left.until(lambda: [*map(np.array_equal, halves(), halves())] == [True, False], seconds=60)

    page.locator("#puppets").get_by_role("button", name="right").click()
    expect(page.locator("body")).to_have_attribute("data-guests", "mannequin")
    page.get_by_role("button", name="Left-handed").click()
    controls = right.latched("controls")
    right.until(lambda: controls()["body_hand"] == "left")
    assert left.latched("controls")()["body_hand"] == "right"


def test_a_dropped_clip_is_reduced_edited_and_exported(launch, page):
    studio, name = Studio(launch, page, "source:=none"), "<img src=x onerror=alert(1)>.bvh"
    clip, transport = map(studio.told, ("clip", "transport"))
    studio.drop(name, data_file("bvh/cmu_12_01_walk.bvh").read_bytes())
    expect(page.locator("#source")).to_contain_text(f"{name}4.3 s at 120 fps")
    expect(page.locator("#source")).to_contain_text("Calibration T-pose dropped")
    page.get_by_label("Tolerance").fill("1.7")
    studio.until(lambda: (clip()["result"] or {}).get("report", {}).get("tolerance_mm") == 50)
    result = clip()["result"]
    expect(page.locator(".headline b")).to_have_text(f"{result['report']['keys']} keys")

    left, top, width, _ = studio.box(page.locator("[data-part=leftFoot]"))
    start, end = result["contacts"]["leftFoot"][1]
    untouched = page.locator("[data-part=leftToes] .contact").first.element_handle()
    studio.pull(
        *((left + width * (end - by) / result["duration"], top + 5) for by in (0.015, 0.25))
    )
    studio.until(lambda: clip()["result"]["contacts"] != result["contacts"])
    edited = clip()["result"]["contacts"]
    assert edited["leftFoot"][1] == pytest.approx([start, end - 0.25], abs=0.02)
    assert edited["leftToes"] == result["contacts"]["leftToes"]
    assert untouched.evaluate("(one) => one.isConnected")
    studio.drop("contacts.yaml", b"leftHand: [[1, 2]]")
    expect(page.locator("[data-part=leftHand] .contact")).to_have_count(1)
    studio.drop("cut.bvh", b"HIERARCHY")
    expect(page.locator("#toast")).to_contain_text("cut.bvh: ")
    studio.until(lambda: clip()["problem"] and clip()["result"]["contacts"]["leftHand"])

    keys = clip()["result"]["report"]["key_times"]
    page.get_by_role("button", name="Previous key").dispatch_event("click")
    studio.until(lambda: transport()["state"] == "paused" and transport()["seconds"] in keys)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export GLB").dispatch_event("click")
    assert Player(download.value.path().read_bytes()).times == pytest.approx(keys, abs=1e-3)
    page.get_by_label("Close the clip").dispatch_event("click")
    expect(page.locator("#transport")).to_be_visible()
