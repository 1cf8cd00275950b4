"""A shot of several actors, made in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.formats.gltf import read_gltf
from tests.support.browser import Studio
from tests.support.cup import HEIGHT, cup_glb
from tests.support.data import data_file
from tests.support.films import save_film
from tests.support.shots import beeps

MIDDLE_OF = """(id) => {
  const [mesh] = named(`Actor ${id}`).getObjectsByProperty("isMesh", true);
  mesh.geometry.computeBoundingBox();
  const middle = mesh.geometry.boundingBox.getCenter(mesh.position.clone());
  return named("World").worldToLocal(mesh.localToWorld(middle)).toArray();
}"""


class Director(Studio):
    def actor(self, name):
        return next(one for one in self.read("told.shot.shot.actors") if one["name"] == name)

    def strips(self, name):
        return [strip for track in self.actor(name)["tracks"] for strip in track["strips"]]

    def select(self, name):
        self.page.locator("#outliner").get_by_role("button", name=name, exact=True).click()
        expect(self.field("Name")).to_have_value(name)

    def did(self, step):
        expect(self.page.get_by_role("button", name="Undo")).to_have_text(step)

    def go_to(self, seconds):
        self.enter("Frame", 24 * seconds)
        self.wait(f"Math.abs(told.shot_poses.seconds - {seconds}) < 1e-6")
        self.page.evaluate("drawn()")

    def pixel(self, place):
        return np.array(self.page.evaluate("(at) => drawn().then(() => pixelOf(at))", [*place]))

    def cup(self):
        """Its middle, as it is drawn."""
        return np.array(self.page.evaluate(MIDDLE_OF, self.actor("cup")["id"]))


def test_a_cup_is_handed_over_filmed_and_exported(local_launch, page, tmp_path):
    studio = Director(local_launch, page, "source:=none")
    cast_and_place(studio, page)
    hand_the_cup_over(studio, page)
    key_a_camera(studio, page)
    film_and_export(studio, page, tmp_path)
    arrange_strips(studio, page)
    assert "Traceback" not in studio.running.output


def cast_and_place(studio, page):
    studio.drop("zombie.glb", data_file("rigs/kenney_zombie.glb").read_bytes(), "actor")
    page.wait_for_selector("body[data-character='zombie.glb'][data-showing=shot]")
    assert studio.actor("zombie")["placement"]["y"] == 1.2
    studio.enter("Heading", -90)
    studio.did("Moved zombie")

    # Another lead has another size and heading, and the picture does not change.
    studio.wait(f"named('Actor {studio.actor('mannequin')['id']}')?.visible")
    marks = [(0, 0, 0), (0, 0, 1.7), (0.5, 1.2, 1)]
    before = np.array([*map(studio.pixel, marks)])
    page.mouse.click(*studio.pixel((0, 0, 1.2)))
    page.wait_for_selector("body[data-character=mannequin]")
    assert np.abs([*map(studio.pixel, marks)] - before).max() < 0.5

    start = studio.middle(page.locator(".pivot"))
    assert start == pytest.approx(studio.pixel((0, 0, 0)), abs=1)
    for keep in (False, True):
        studio.hold(studio.pixel((0, 0.3, 0)), studio.pixel((0, -0.2, 0)))  # along its y
        studio.until(lambda: studio.actor("mannequin")["placement"]["y"] < -0.45)
        if not keep:
            page.keyboard.press("Escape")
        page.mouse.up()
        studio.did("Moved mannequin" if keep else "Moved zombie")
        studio.until(lambda keep=keep: bool(studio.actor("mannequin")["placement"]["y"]) == keep)
    place = studio.actor("mannequin")["placement"]
    assert (place["x"], place["y"]) == pytest.approx((0, -0.5), abs=0.02)
    page.keyboard.press("Control+z")
    studio.did("Moved zombie")


def hand_the_cup_over(studio, page):
    studio.drop("cup.glb", cup_glb())  # which has no rig, and so is a prop
    expect(studio.field("Name")).to_have_value("cup")
    assert page.request.get(f"{studio.running.url}/actor/model?rig=7").status == 404
    studio.enter("Up", 1)
    studio.wait(f"named('Actor {studio.actor('cup')['id']}')")
    studio.until(lambda: np.allclose(studio.cup(), (0, 0, 1 + HEIGHT / 2), atol=1e-4))
    for seconds, who in ((0, "mannequin"), (1, "zombie")):
        studio.go_to(seconds)
        studio.press("Give to…")
        studio.field("Who").select_option(label=who)
        studio.press("Hold", exact=True)
        studio.did(f"{who} holds cup")
    studio.go_to(0.75)
    assert np.linalg.norm(studio.cup() - studio.at("rightHand")) < 0.2
    studio.go_to(2)
    assert studio.cup()[1] > 0.8
    studio.press("Put down")
    studio.did("Put cup down")
    bar = page.locator(".span[aria-label='Held by zombie'] .end")
    studio.pull(studio.middle(bar), studio.on_ruler(3))
    studio.until(lambda: studio.actor("cup")["constraints"][1]["end"] == pytest.approx(3, abs=0.1))

    studio.select("mannequin")
    studio.go_to(0)
    straight = studio.joints()[head := studio.joint("head"), 3:]
    studio.press("Look at…")
    studio.press("Look", exact=True)
    studio.did("mannequin looks at zombie")
    studio.go_to(1)
    studio.until(lambda: abs(studio.joints()[head, 3:] @ straight) < np.cos(0.15))


def key_a_camera(studio, page):
    studio.go_to(0)
    studio.pick("Add", "Camera at this view")
    expect(page.locator("#gate")).to_be_visible()
    for label, value in zip(
        ("Forward", "Left", "Up", "Heading", "Pitch"), (3, 0, 1, 180, 0), strict=True
    ):
        studio.enter(label, value)
    page.keyboard.press("i")
    studio.did("Keyed camera at frame 0")
    studio.go_to(0.25)
    studio.enter("Field of view", 60)
    studio.did("Keyed camera at frame 6")
    expect(studio.field("Field of view")).to_have_value("60")

    left, top, width, height = studio.box(page.locator("#gate"))
    edge = 3 * np.tan(np.radians(30))
    assert width / height == pytest.approx(16 / 9, abs=0.01)
    assert studio.pixel((0, -edge * 16 / 9, 1 + edge)) == pytest.approx([left, top], abs=1)
    assert studio.pixel((0, 0, 1 - edge)) == pytest.approx([left + width / 2, top + height], abs=1)


def film_and_export(studio, page, folder):
    studio.drop("line.wav", beeps(1, [0.1]))
    expect(page.locator(".lane.audio")).to_be_attached()
    studio.press("Shot 1")
    studio.enter("Length", 0.25)
    studio.wait("told.shot.end === 0.25")
    studio.go_to(0)
    studio.press("Look through the camera")
    studio.press("Save a video")
    expect(page.get_by_role("dialog")).to_contain_text("0:00.2, with the audio")
    film = save_film(studio, folder)
    assert (len(film.frames), film.first_sound) == (3, pytest.approx(0.1, abs=0.03))
    # As it zooms out, less of the frame is lit.
    lit = [(frame.max(axis=2) > 110).mean() for frame in film.frames]
    assert lit[0] > 1.5 * lit[2] > 0.005

    (exported := folder / "shot.glb").write_bytes(studio.export())
    tree = read_gltf(exported).tree
    assert (len(tree["cameras"]), len(tree["skins"])) == (1, 2)
    studio.enter("Length", 0)
    studio.pick("Shots", "Duplicate this shot")
    expect(page.locator("#outliner")).to_contain_text("Shot 1 copy")


def arrange_strips(studio, page):
    def times():
        return [(one["start"], one["first"], one["last"]) for one in studio.strips("mannequin")]

    def become(*wanted):
        studio.until(
            lambda: len(times()) == len(wanted) and np.allclose(times(), wanted, atol=0.06)
        )
        studio.page.evaluate("drawn()")

    def on(seconds):
        return studio.on_ruler(seconds, ".lane.track")

    studio.select("mannequin")
    studio.drop("walk.bvh", data_file("bvh/cmu_12_01_walk.bvh").read_bytes(), "strip")
    become((0, 0, 4.35))
    studio.pull(studio.middle(page.locator(".strip .end")), on(3))
    studio.did("Trimmed walk")
    studio.pull(on(1), on(2))
    studio.did("Moved walk")
    become((1, 0, 3))
    studio.go_to(2)
    page.keyboard.press("s")
    become((1, 0, 1), (2, 1, 3))
    studio.pull(on(3.5), on(3))  # into a cross-fade
    studio.until(lambda: studio.read("told.project.undo").startswith("Moved"))
    become((1, 0, 1), (1.5, 1, 3))
    studio.pull(on(3), on(1.75))
    expect(studio.toast).to_contain_text("would lie wholly inside")
    become((1, 0, 1), (1.5, 1, 3))

    page.locator("#inspector").get_by_label("Repeats").fill("2")
    page.keyboard.press("Enter")
    studio.wait("Math.abs(told.shot.end - 5.5) < 0.15")
    studio.press("Reduce to keys")
    studio.until(lambda: studio.strips("mannequin")[1]["source"]["type"] == "keys")
    studio.press("Restore")
    studio.until(lambda: studio.strips("mannequin")[1]["source"]["type"] == "clip")
    page.keyboard.press("x")
    become((1, 0, 1))
    studio.press("Shots")
    page.get_by_role("menuitem", name="Shot 1", exact=True).click()
    studio.until(lambda: not times())


def test_a_strip_is_cleaned_up_and_its_tracks_are_masked(local_launch, page):
    studio = Director(local_launch, page, "source:=none")

    def hands(seconds):
        studio.go_to(seconds)
        studio.wait("!told.shot.loading.length")
        page.evaluate("stillPose()")
        return np.array([studio.at("leftHand"), studio.at("rightHand")])

    def tracks():
        return studio.actor("mannequin")["tracks"]

    studio.drop("dance.bvh", data_file("bvh/cmu_05_20_dance.bvh").read_bytes(), "strip")
    expect(panel := page.locator("#cleaning")).to_be_visible()
    outside, inside = hands(0.5), hands(1.5)
    studio.field("Action").select_option(label="Offset")
    for label, value in (("Range start", 1), ("Range end", 2), ("Move up", 0.05)):
        studio.enter(label, value)
    panel.get_by_role("button", name="Left arm").click()
    studio.press("Apply")
    studio.did("Offset dance")
    assert hands(0.5) == pytest.approx(outside, abs=1e-3)
    assert hands(1.5) - inside == pytest.approx(np.array([(0, 0, 0.05), (0, 0, 0)]), abs=0.005)
    page.keyboard.press("Control+z")
    studio.until(lambda: np.allclose(hands(1.5), inside, atol=1e-3))

    panel.get_by_role("button", name="Find faults").click()
    expect((found := panel.locator(".finding")).first).to_be_visible()
    count, last = found.count(), next(iter(studio.read("told.shot.findings").values()))[-1]
    found.last.get_by_role("button").first.click()
    studio.wait(f"Math.abs(told.shot_poses.seconds - {last['start']}) < 0.05")
    found.last.get_by_role("button").last.click()
    studio.until(lambda: found.count() < count)

    studio.pick("Add to mannequin", "Empty track")
    expect(lanes := page.locator(".lane.track")).to_have_count(2)
    start = studio.middle(page.locator(".strip"))
    studio.pull(start, (start[0], studio.middle(lanes.first)[1]))
    studio.until(lambda: [len(track["strips"]) for track in tracks()] == [0, 1])
    dancing = hands(1.5)
    studio.press(f"Solo {tracks()[0]['name']}", exact=True)
    studio.until(lambda: tracks()[0]["solo"])
    standing = hands(1.5)
    assert np.linalg.norm(standing - dancing, axis=1).min() > 0.05
    studio.press(f"Solo {tracks()[0]['name']}", exact=True)
    page.locator("#timeline").get_by_role("button", name=tracks()[1]["name"], exact=True).click()
    page.locator("#inspector").get_by_role("button", name="Left arm").click()
    studio.until(lambda: tracks()[1]["parts"] == ["leftArm"])
    page.reload()
    studio.wait("told.shot?.lead && told.pose")
    left, right = np.linalg.norm(hands(1.5) - standing, axis=1)
    assert right < 1e-3 < 0.05 < left
