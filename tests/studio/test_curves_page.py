"""Cleaning a walk up and editing its curves, in a real browser."""

import json
import os

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.data import data_file

WALK = "bvh/cmu_12_01_walk.bvh"
WATCHED = ("leftHand", "rightHand", "hips", "leftFoot", "rightFoot")


class Cleaner(Studio):
    def __init__(self, launch, page, clip):
        super().__init__(launch, page, "source:=none")
        page.set_viewport_size({"width": 1400, "height": 900})
        self.drop("walk.bvh", clip, "strip")
        expect(page.locator("#cleaning")).to_be_visible()
        self.press("Pose", exact=True)
        self.wait("told.timeline.on_stage && !told.shot.loading.length")
        self.strip = str(self.read("told.shot.strip"))

    def sheet(self, **given):
        given = {"strip": self.strip, "points": 2000} | given
        call = ["keyframe_recorder/curves/read", given]
        return json.loads(self.page.evaluate("(call) => ask(...call)", call)["result"])

    def curve(self, name):
        return self.sheet(curves=json.dumps([name]))["curves"][0]

    def keys(self, row):
        return self.sheet(rows=json.dumps([row]))["keys"][row]

    def paths(self, start=0.0, end=9.0):
        """The seconds, and (moments, parts, 3) in metres."""
        self.wait("!told.shot.loading.length")
        names = json.dumps([f"{one}.position" for one in WATCHED])
        sheet = self.sheet(curves=names, start=start, end=end)
        curves = sheet["curves"]
        frames = np.linspace(curves[0]["frames"][0], curves[0]["frames"][-1], 105)
        values = np.array([np.interp(frames, one["frames"], one["values"]) for one in curves])
        return frames / sheet["fps"], values.T.reshape(-1, 5, 3) / 100

    def did(self, step):
        expect(self.page.get_by_role("button", name="Undo")).to_contain_text(step)

    def choose_range(self, start, end):
        self.pull(self.on_ruler(start, ".cleaned"), self.on_ruler(end, ".cleaned"))

    def pixel(self, place):
        self.page.evaluate("stillPose()")

        def pixel():
            return self.page.evaluate(
                "(at) => drawn().then(() => pixelOf(at))", [*map(float, place)]
            )

        self.until(lambda: np.allclose(pixel(), pixel(), atol=0.1))  # the view follows the hips
        return np.array(pixel())

    def hand(self):
        self.page.evaluate("stillPose()")
        return self.at("leftHand") * 1.2 - self.at("leftLowerArm") * 0.2

    def look(self, name):
        """For whoever wants to see it: set SCREENSHOTS to a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.evaluate("() => { window.drawing = true; return drawn(); }")
            self.page.screenshot(path=f"{folder}/{name}.png", scale="css")
            self.page.evaluate("window.drawing = false")


def with_a_shaky_right_arm():
    """Two degrees of noise, from 2.6 to 3.6 seconds."""
    head, motion = data_file(WALK).read_text().split("Frame Time:")
    rate, *lines = motion.splitlines()
    frames, joints = np.loadtxt(lines), [w.split()[0] for w in head.split("JOINT")[1:]]
    for joint in ("RightArm", "RightForeArm"):
        first = 6 + 3 * joints.index(joint)
        frames[312:432, first : first + 3] += np.random.default_rng(first).normal(0, 2, (120, 3))
    rows = "\n".join(" ".join(map(str, row)) for row in frames.round(4))
    return f"{head}Frame Time:{rate}\n{rows}\n".encode()


def test_four_repairs_of_a_walk_each_take_one_or_two_gestures(local_launch, page):
    studio = Cleaner(local_launch, page, with_a_shaky_right_arm())
    studio.press("Curves")
    page.keyboard.press("3")
    for repair in (lift_an_arm, smooth_the_other, slow_a_section, mirror, draw_a_speed_curve):
        repair(studio, page)
    assert "Traceback" not in studio.running.output


def lift_an_arm(studio, page):
    times, before = studio.paths()
    studio.choose_range(1.0, 2.2)
    studio.wait("Math.abs(told.shot_poses.seconds - 1.6) < 0.05")
    hand = studio.hand()
    studio.pull(studio.pixel(hand), studio.pixel(np.add(hand, (0, 0, 0.2))))
    studio.did("Offset walk")
    moves = studio.paths()[1] - before
    assert abs(moves[(times > 1.25) & (times < 1.95), 0] - (0, 0, 0.2)).max() < 0.03
    assert abs(moves[(times < 0.99) | (times > 2.22)]).max() < 1e-4
    assert abs(moves[:, 1:]).max() < 1e-4
    studio.look("offset")


def smooth_the_other(studio, page):
    def shake():
        return np.linalg.norm(np.diff(studio.paths(2.7, 3.5)[1][:, 1], 2, axis=0), axis=1).mean()

    before, feet = shake(), studio.paths()[1][:, 3:]
    studio.press("Deselect the range")
    page.locator("#timeline").get_by_role("button", name="Find faults").click()
    (mark := page.get_by_role("button", name="Jitter, Right arm")).click()
    studio.wait("Math.abs(told.shot_poses.seconds - 3.1) < 0.15")
    studio.look("faults")
    page.locator(".mend").click()
    expect(mark).to_have_count(0)
    assert shake() < 0.1 * before
    assert studio.paths()[1][:, 3:] == pytest.approx(feet, abs=1e-4)


def slow_a_section(studio, page):
    times, before = studio.paths()
    studio.choose_range(2.0, 3.0)
    grip = studio.middle(page.locator(".stretcher"))
    studio.pull(grip, grip + studio.on_ruler(3.5) - studio.on_ruler(3.0))
    studio.did("Retimed walk")
    expect(studio.field("Range end")).to_have_value("3.5")
    later, after = studio.paths(4.7)
    assert later[-1] == pytest.approx(times[-1] + 0.5, abs=0.04)
    assert after[-1] == pytest.approx(before[-1], abs=0.03)
    studio.press("Deselect the range")


def mirror(studio, page):
    before = studio.paths()[1]
    page.get_by_label("Selected part").select_option(label="None selected")
    expect(page.locator(".cleaned")).to_contain_text("Whole body")
    studio.pick("Clean up", "Mirror")
    studio.did("Mirrored walk")
    image = before[:, [1, 0, 2, 4, 3]] * (1, -1, 1)
    assert abs(studio.paths()[1] - image).max() < 1e-3


def draw_a_speed_curve(studio, page):
    length = studio.paths()[0][-1]
    studio.pick("Clean up", "Speed curve")
    middle = studio.on_ruler(2.5, ".speed")
    studio.pull(middle, np.add(middle, (0, 13.5)))  # an octave
    studio.look("speed")
    studio.press("Retime", exact=True)
    studio.did("Retimed walk")
    assert studio.paths()[0][-1] / length == pytest.approx(2**0.5, abs=0.06)


def test_keys_are_edited_as_curves_on_a_sheet_and_on_the_stage(local_launch, page):
    studio = Cleaner(local_launch, page, data_file(WALK).read_bytes())
    studio.press("Dope sheet")
    studio.press("Reduce", exact=True)
    studio.did("Reduced walk")
    page.keyboard.press("3")
    for job in (use_the_sheet, use_the_curves, drag_keys_and_a_path, use_poses):
        job(studio, page)
    page.reload()
    expect(page.locator("#library").get_by_title("Stride")).to_be_visible()
    assert "Traceback" not in studio.running.output


def on_row(studio, name, frame):
    row = studio.page.locator(".channels").get_by_role("button", name=name, exact=True)
    return np.array([studio.on_ruler(frame / 24)[0], studio.middle(row)[1]])


def use_the_sheet(studio, page):
    arm, legs = studio.keys("leftArm"), studio.keys("legs")
    start, end = on_row(studio, "Left arm", arm[1] - 3), on_row(studio, "Left arm", arm[2] + 1.5)
    studio.pull(start - (0, 6), np.add(end, (0, 6)))
    expect(page.locator("#timeline .tools")).to_contain_text("2 keys")
    page.keyboard.type("g1")
    studio.until(lambda: studio.keys("leftArm")[1:3] == [arm[1] + 1, arm[2] + 1])
    page.keyboard.press("Enter")
    studio.did("Moved keys")
    studio.press("Open Left arm")
    studio.look("sheet")
    page.mouse.move(*end)
    page.keyboard.press("x")
    studio.did("Deleted keys")
    assert (studio.keys("leftArm"), studio.keys("legs")) == ([arm[0], *arm[3:]], legs)
    page.keyboard.press("Control+z")


def use_the_curves(studio, page):
    name = "leftHand.position.z"
    studio.press("Curves")
    studio.press("Left hand: position")
    for axis in "xy":
        studio.press(f"Show {axis}")
    key = studio.curve(name)["keys"][3]
    _, top, _, height = studio.box(page.locator(".sheet .body"))
    left, right = (studio.on_ruler((key["frame"] + way) / 24)[0] for way in (-0.9, 0.9))

    def box():
        studio.pull((left, top + 2), (right, top + height - 2))
        return studio.field("Key's value").is_visible()

    studio.until(box)
    studio.enter("Key's value", round(key["value"]) + 3)
    studio.did("Changed keys")
    assert studio.curve(name)["keys"][3]["value"] == pytest.approx(round(key["value"]) + 3, abs=0.1)

    studio.call("shot/seek", seconds=key["frame"] / 24)
    height_before = studio.hand()[2]
    page.mouse.move(right + 40, top + height - 20)
    page.keyboard.type("gy")
    page.mouse.move(right + 40, top + 20, steps=2)
    studio.until(lambda: studio.at("leftHand")[2] > height_before + 0.05)  # before it is let go
    page.keyboard.press("Escape")
    studio.until(lambda: abs(studio.hand()[2] - height_before) < 1e-3)

    studio.pick("Free", "Flat")
    studio.did("Made tangents flat")
    page.mouse.move(right, top + 20)
    page.keyboard.press(".")  # which puts the key in the middle
    assert studio.curve(name)["keys"][3]["out_of"] == pytest.approx(0, abs=0.05)
    middle = studio.middle(page.locator(".sheet .body"))
    page.evaluate("stillPose()")
    studio.pull(np.add(middle, (34, 0)), np.add(middle, (48, -40)))
    studio.did("Turned a handle")
    turned = studio.curve(name)["keys"][3]
    assert turned["into"] == pytest.approx(turned["out_of"], abs=0.05)
    assert turned["out_of"] > 0.5
    studio.look("curves")
    page.keyboard.press("Home")
    page.keyboard.press("f")
    page.keyboard.press("Alt+a")


def drag_keys_and_a_path(studio, page):
    studio.press("Keys", exact=True)
    frames = [key["frame"] for key in studio.read("told.project.keys")]
    studio.call("shot/seek", seconds=2)
    before = studio.paths()[1]
    studio.pull(studio.on_ruler(frames[-1] / 24 + 0.3, ".keys"), studio.on_ruler(1.01, ".keys"))
    expect(page.locator(".coach")).to_contain_text("selected keys")
    hand = studio.hand()
    studio.pull(studio.pixel(hand), studio.pixel(np.add(hand, (0, 0, 0.15))))
    studio.did("keys")
    times, after = studio.paths()
    assert [key["frame"] for key in studio.read("told.project.keys")] == frames
    assert abs((after - before)[times > 2, 0, 2] - 0.15).max() < 0.04
    page.keyboard.press("Control+z")
    page.keyboard.press("Alt+a")

    studio.until(lambda: abs(studio.hand() - hand).max() < 1e-3)
    studio.wait("told.guides.paths.length")
    path = studio.read("told.guides.paths[0]")
    point = np.array(path["points"][path["frames"].index(66)])
    start = studio.pixel(point)
    studio.hold(start, studio.pixel(np.add(point, (0, 0, 0.15))))
    page.mouse.up()
    studio.did("Offset walk")
    later, after = studio.paths()
    rise = np.interp(times, later, after[:, 0, 2]) - before[:, 0, 2]
    assert (times[rise.argmax()], rise.max()) == (
        pytest.approx(66 / 24, abs=0.1),
        pytest.approx(0.15, abs=0.03),
    )
    assert abs(rise[abs(times - 66 / 24) > 0.5]).max() < 0.003
    studio.press("Balance")
    studio.look("path")


def use_poses(studio, page):
    def arm():
        page.evaluate("stillPose()")
        return studio.joints()[studio.joint("leftLowerArm"), 3:]

    bent = arm()
    studio.press("Save pose")
    (thumbnail := page.locator(".thumbnails button")).click()
    studio.enter("Pose name", "Stride")
    studio.did("Renamed Pose to Stride")
    studio.call("shot/seek", seconds=1)
    straight, hips = arm(), studio.at("hips")
    studio.pull(start := studio.middle(thumbnail), np.add(start, (60, 0)))
    studio.did("Applied Stride")
    assert abs(arm() @ bent) == pytest.approx(abs(arm() @ straight), abs=0.002)
    assert abs(arm() @ bent) > abs(straight @ bent) + 0.005
    assert studio.at("hips") == pytest.approx(hips, abs=1e-4)
    studio.look("library")
    page.get_by_label("Tween").fill("-1")
    studio.did("Tweened frame 24")
    expect(page.get_by_label("Tween")).to_have_value("0")
