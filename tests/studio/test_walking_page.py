"""Walking with the keys, in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.motion import Player


def hips_of(glb):
    player = Player(glb)
    return player.paths(player.times)["hips"]


def test_keys_walk_it_and_the_take_is_the_same_offline_or_in_place(local_launch, page, tmp_path):
    studio = Studio(local_launch, page, "source:=virtual")
    transport, project, controls = map(studio.told, ("transport", "project", "controls"))
    page.get_by_label("Scheme", exact=True).select_option("walk")
    expect(page.locator("#finger-card")).to_contain_text("flick up to jump")
    page.get_by_label("Count-in").select_option("1")
    studio.until(lambda: transport()["count_in"] == 1)
    page.keyboard.press("r")
    studio.until(lambda: transport()["state"] == "recording")
    expect(page.get_by_text("in control")).to_have_count(2)

    def stands():  # or the take would end anywhere in a step
        before, seconds = studio.at("hips"), transport()["seconds"]
        studio.until(lambda: transport()["seconds"] > seconds + 0.3)
        return np.allclose(studio.at("hips"), before, atol=0.01)

    page.keyboard.down("w")
    studio.until(lambda: studio.at("hips")[0] > 1)
    page.keyboard.up("w")
    studio.until(stands)
    page.keyboard.press("r")

    studio.until(lambda: project()["takes"] and transport()["state"] == "idle")
    with page.expect_download() as download:
        studio.press("In place")
    assert abs(hips_of(download.value.path().read_bytes())[:, [0, 2]]).max() < 0.15
    run("export", project()["path"], "-o", live := tmp_path / "live.glb")
    run("perform", project()["path"], "-o", offline := tmp_path / "offline.glb")
    travelled = hips_of(live.read_bytes())
    assert np.ptp(travelled[:, 2]) > 0.9
    assert hips_of(offline.read_bytes())[-1] == pytest.approx(travelled[-1], abs=1e-4)

    page.get_by_label("Style", exact=True).select_option("tired")
    studio.until(lambda: studio.at("head")[0] > studio.at("hips")[0] + 0.06)
    studio.press("Tune")
    page.get_by_label("Bounce").fill("0.5")
    studio.until(lambda: project()["settings"]["balance_controller"].get("bounce") == 0.5)
    studio.press("Tune")

    def palm():
        return studio.read("told.hands.find(({ side }) => side === 'right').joints[0][0]")

    # W pushes the hand 8 cm, and Shift on to 14 cm, which is a run.
    rest = palm()
    page.keyboard.down("w")
    page.keyboard.down("Shift")
    studio.until(lambda: palm() > rest + 0.11)
    page.keyboard.up("Shift")
    page.keyboard.up("w")
    studio.until(lambda: palm() < rest + 0.01)

    # A pad that was off centre when the scheme changed must not become the hand's origin.
    page.keyboard.down("i")
    studio.until(lambda: studio.at("leftHand")[2] > 1.5)
    page.keyboard.up("i")
    page.get_by_label("Scheme", exact=True).select_option("arms")
    studio.until(lambda: studio.at("leftHand")[2] < 1)
    expect(page.get_by_text("in control")).to_have_count(2)
    page.keyboard.down("i")
    studio.until(lambda: studio.at("rightHand")[2] > 1.5)
    page.get_by_label("Pace").fill("-1")
    studio.until(lambda: controls()["pace"] == -1)


def test_a_clip_becomes_the_style_or_is_refused_with_the_reason(launch, page):
    studio = Studio(launch, page, "source:=virtual", "scheme:=walk")
    style = page.get_by_label("Style", exact=True)

    def learn(name):
        with page.expect_file_chooser() as chooser:
            studio.press("From a clip…")
        chooser.value.set_files(data_file(name))

    studio.press("Tune")
    learn("bvh/pirouette_daz.bvh")
    expect(page.get_by_text("has no steps in it")).to_be_visible()
    learn("rigs/kaykit_knight.glb")
    expect(style).to_contain_text("Walking_A")
    page.get_by_label("Style's clip").select_option("Running_B")
    expect(style).to_contain_text("Running_B")
