"""In the page, undo says what it took back, and no scheme or key passes for another."""

import json

import yaml
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.data import data_file
from tests.support.graph import parameters

LEFT_BEHIND = {"version": 1, "name": "old one", "base": "walk", "ties": []}


def test_undo_schemes_and_keys(local_launch, page, tmp_path):
    page.add_init_script(f"localStorage.setItem('scheme', {json.dumps(json.dumps(LEFT_BEHIND))})")
    studio = Studio(local_launch, page, parameters(tmp_path, "keyframe_recorder", count_in=0.0))
    project, transport, scheme = map(studio.told, ("project", "transport", "scheme"))
    toast, field = studio.toast, studio.field

    def in_use(name, ties):
        studio.until(
            lambda: (one := scheme()["scheme"])["name"] == name and len(one["ties"]) == ties
        )

    studio.press("Perform with mouse and keys")
    page.reload()
    expect(page.get_by_role("button", name="Put the virtual hands away")).to_be_visible()
    studio.until(transport)
    page.keyboard.press("r")
    studio.until(lambda: transport()["state"] == "recording" and transport()["seconds"] > 0.3)
    page.keyboard.press("r")
    expect(page.locator("#takes li")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(toast).to_have_text("Undone: Recorded Take 1")
    page.keyboard.press("Shift+Control+z")
    expect(page.locator("#takes li")).to_have_count(1)

    page.keyboard.press("Control+z")
    expect(page.locator("#takes li")).to_have_count(0)
    page.keyboard.press("Control+y")
    expect(page.get_by_role("button", name="Undo")).to_have_text("Recorded Take 1")

    studio.press("Perform over it")
    field("Punch in").click()
    page.keyboard.press("Control+z")  # the field's own
    studio.call("rename", name="Bow")
    studio.until(lambda: project()["takes"][0]["name"] == "Bow")
    assert project()["stepped"] == [4, "Redone: Recorded Take 1"]
    studio.call("layers/clear")
    studio.press("Back to live")
    expect(page.locator(".lanes")).to_have_count(0)

    for name in ("my marionette", "my marionette 2"):
        field("Scheme").select_option("marionette")
        in_use("marionette", 0)
        studio.press("Edit", exact=True)
        studio.press("Add a tie")
        in_use(name, 1)
        studio.press("Close the editor")
    studio.press("Edit", exact=True)
    field("Name").fill("wave")
    with page.expect_download() as download:
        studio.press("Save", exact=True)
    saved = download.value
    assert (saved.suggested_filename, yaml.safe_load(saved.path().read_text())["name"]) == (
        "wave.yaml",
        "wave",
    )
    page.keyboard.press("Control+z")
    expect(toast).to_have_text("Undone: Edited the scheme wave")
    expect(field("Name")).to_have_value("my marionette 2")
    studio.press("Close the editor")
    for name, ties in (("old one", 0), ("my marionette", 1), ("my marionette 2", 1)):
        field("Scheme").select_option(label=name)
        in_use(name, ties)

    studio.press("Pose", exact=True)
    studio.wait("told.timeline.on_stage")
    studio.call("timeline/seek", frame=9)
    studio.call("timeline/drag", z=-0.2)
    whose = page.locator("#whose-keys")
    studio.open(data_file("rigs/cesium_man.glb"))
    expect(whose).to_contain_text("These keys were posed on mannequin")
    studio.open(data_file("rigs/fox.glb"))
    expect(whose).to_have_text("The project also keeps keys for mannequin (2).")
    assert len(project()["keys"]) == 1
    studio.press("Export…")
    studio.press("Export GLB")
    expect(page.get_by_role("dialog")).to_contain_text("fox.glb has no keys")
