"""The role editor, in a browser."""

from itertools import pairwise

from playwright.sync_api import expect

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clips import read_scene
from tests.support.browser import Studio
from tests.support.data import data_file
from tests.support.misnamed import ODD, crossed_legs, head_on_the_neck, pair

NAME_AT = """([x, y]) => {
  const move = new PointerEvent("pointermove", { clientX: x, clientY: y });
  document.getElementById("stage").dispatchEvent(move);
  const label = document.querySelector(".joint-names");
  return new Promise((done) =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(label.textContent))));
}"""


def joint_of(studio, role):
    return {joint["role"]: joint["name"] for joint in studio.rig()["joints"]}.get(role)


def pick(studio, role, name):
    studio.press(role, exact=True)
    studio.page.keyboard.type(name)
    studio.page.keyboard.press("Enter")
    expect(studio.page.locator("#role-joint")).to_have_text(name)


def test_a_character_that_fails_the_check_is_corrected(local_launch, page, tmp_path):
    page.set_viewport_size({"width": 1280, "height": 720})
    studio = Studio(local_launch, page)
    project, verdict = studio.told("project"), page.locator("#roles-verdict")
    expect(page.get_by_role("button", name="Roles", exact=True)).to_be_hidden()
    studio.drop("hero.glb", crossed_legs())
    expect(verdict).to_contain_text("opposite sides")
    expect(page.get_by_label("Left upper leg")).to_have_class("mark doubtful")
    assert page.locator("#tools").evaluate("(one) => one.scrollHeight <= one.clientHeight")

    # Half of it outlasts a reload and a visit to Pose.
    pick(studio, "Left upper leg", "thigh_r")
    expect(verdict).to_contain_text("Your picks are kept")
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_disabled()
    page.reload()
    expect(verdict).to_contain_text("Your picks are kept")
    studio.press("Pose", exact=True)
    page.wait_for_selector("body[data-mode=pose]")
    studio.call("timeline/seek", frame=10)
    studio.call("timeline/drag", part="hips", z=0.1)
    done = studio.until(lambda: project()["undo"])
    studio.press("Roles", exact=True)
    expect(page.get_by_label("Right upper leg")).to_have_attribute(
        "title", "Right upper leg: thigh_l"
    )
    pick(studio, "Left hand", "hand_l")
    expect(page.locator(".trial-caption")).to_have_text("The left hand rises")
    assert studio.rig()["problem"]
    assert project()["undo"] == done

    with page.expect_download() as download:
        studio.press("Role map")
    download.value.save_as(role_map := tmp_path / download.value.suggested_filename)
    (hero := tmp_path / "hero.glb").write_bytes(crossed_legs())
    assert role_map.read_text().startswith("version: 1\n")
    corrected = load_character(str(hero), str(role_map)).rig
    assert corrected.skeleton.position(corrected.roles["leftHand"])[1] > 0.05
    studio.press("Save", exact=True)
    page.wait_for_selector("body[data-mode=pose]")
    studio.until(lambda: studio.rig()["id"] == corrected.id)
    page.keyboard.press("Control+z")
    expect(page.locator("#toast")).to_have_text("Undone: Corrected the roles of hero.glb")
    studio.until(lambda: studio.rig()["problem"])
    page.keyboard.press("Shift+Control+z")
    studio.until(lambda: joint_of(studio, "leftHand") == "hand_l")
    assert [key["frame"] for key in project()["keys"]] == [0, 10]

    studio.press("Export…")
    page.get_by_label("Animation's name").fill("Bow")
    with page.expect_download() as download:
        studio.press("Export GLB")
    download.value.save_as(export := tmp_path / "bow.glb")
    assert [one["name"] for one in read_scene(export, with_clips=True).tree["animations"]] == [
        "Bow"
    ]


def test_joints_are_picked_on_the_stage_and_a_character_is_chosen(local_launch, page):
    studio = Studio(local_launch, page)
    studio.drop("hero.glb", head_on_the_neck())
    page.wait_for_selector("body[data-character='hero.glb']")
    studio.press("Roles", exact=True)
    expect(page.locator("#roles-verdict")).to_have_text("It passes the check.")
    studio.press("Head", exact=True)
    expect(page.locator(".joint-markers")).to_be_visible()
    spot = next((550, y) for y in range(120, 320, 9) if page.evaluate(NAME_AT, [550, y]))
    expect(page.locator(".joint-names")).to_have_text(ODD)
    page.mouse.click(*spot)
    expect(page.locator("#role-joint")).to_have_text(ODD)
    studio.press("Automatic")
    expect(page.locator("#role-joint")).to_have_text("head")
    page.keyboard.press("Control+z")
    studio.press("Save", exact=True)
    studio.until(lambda: joint_of(studio, "head") == ODD)

    studio.drop("pair.glb", pair())
    studio.press("Bob")
    page.wait_for_selector("body[data-character='pair.glb']")
    studio.until(lambda: studio.rig()["name"] == "pair.glb")
    assert studio.rig()["bulk"]["head"]["centre"][2] > 1.9


def test_no_button_of_the_header_covers_another_on_a_small_screen(local_launch, page):
    Studio(local_launch, page, "source:=none", f"character:={data_file('rigs/kenney_zombie.glb')}")
    expect(page.get_by_role("button", name="Roles", exact=True)).to_be_visible()
    for width in (800, 1024, 1100, 1300):
        page.set_viewport_size({"width": width, "height": 640})
        boxes = [one.bounding_box() for one in page.locator("header button:visible").all()]
        assert len(boxes) > 7
        assert all(a["x"] + a["width"] <= b["x"] + 1 for a, b in pairwise(boxes)), width
