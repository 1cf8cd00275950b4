"""Naming clips and exporting them, in a real browser."""

import zipfile

from playwright.sync_api import expect

from tests.support.browser import instrument
from tests.support.data import data_file
from tests.support.motion import Player


def test_clips_are_named_undone_and_exported_in_one_press(local_launch, page):
    instrument(page)
    page.goto(local_launch("source:=none").url)
    page.wait_for_selector("body[data-character]")
    walk = data_file("bvh/cmu_12_01_walk.bvh")
    for command in (("shot/add_strip", f"path={walk}"), ("shot/open",)):
        assert local_launch.command("call", f"keyframe_recorder/{command[0]}", *command[1:])[0] == 0
    panel = page.locator("#named-clips")
    for name, loop in (("Walk", "left"), ("Whole", "no")):
        panel.get_by_label("Make an engine clip").click()
        expect(panel.get_by_label("Called")).to_have_value("cmu_12_01_walk")
        panel.get_by_label("Called").fill(name)
        page.keyboard.press("Enter")
        panel.get_by_label("Loop").select_option(loop)
    panel.get_by_label("Delete the clip Walk").click()
    expect(panel.get_by_role("button", name="Export 1 clip")).to_be_visible()
    page.get_by_label("Undo").click()
    with page.expect_download() as download:
        panel.get_by_role("button", name="Export 2 clips").click()
    animations = Player(download.value.path().read_bytes()).tree["animations"]
    assert [(one["name"], one["extras"]["loop"]) for one in animations] == [
        ("Walk", True),
        ("Whole", False),
    ]
    panel.get_by_label("Write as").select_option("vrma")
    with page.expect_download() as download:
        panel.get_by_role("button", name="Export 2 clips").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["Walk.vrma", "Whole.vrma"]
    page.get_by_role("button", name="Export…").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="the extension").click()
    assert download.value.suggested_filename == "hand_puppet.zip"
