import json

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.formats.meshes import obj
from tests.support.browser import Studio
from tests.support.meshes import bar
from tests.support.sculpting import morphed

BAR = bar()


def test_a_dropped_mesh_is_painted_bent_keyed_and_exported(launch, page, tmp_path):
    from geometry_msgs.msg import PoseStamped
    from std_msgs.msg import String

    studio = Studio(launch, page, "source:=none", f"project:={tmp_path / 'p.puppet'}")
    probe, states = studio.probe, studio.probe.collect("deform", String, 1)

    def handle():
        handles = json.loads(states[-1].data)["handles"] if states else []
        return np.array(handles[0]["position"] if handles else [np.nan] * 3)

    def turn():
        return json.loads(states[-1].data)["handles"][0]["rotation"]

    def stroke(*points):
        page.mouse.move(*points[0])
        page.mouse.down()
        page.mouse.move(*points[1], steps=2)
        page.mouse.up()

    assert not studio.running.process.children()  # no solver until there is a mesh
    studio.drop("bar.obj", obj.write(BAR))
    page.wait_for_selector("body[data-mode=deform][data-mesh=bar]")
    assert probe.ask("mesh_deformer/paint", layer="fixed", vertices="0-3").successful
    studio.press("Box")
    stroke((400, 70), (600, 200))
    studio.until(lambda: handle()[2] > 1.4)
    rest = handle()
    # Well ahead of its use: a best-effort subscriber may find it later than it finds them.
    remote, pose = probe.publisher("handles/wiimote", PoseStamped), PoseStamped()

    commands = probe.publisher("deform/commands", String, 10)
    for text in ("{", '{"wish": {"type": "deform", "verb": "paint", "arguments": {"box": 1}}}'):
        commands.publish(String(data=text))
    expect(page.locator("#toast")).to_contain_text("'box' must be text")

    studio.press("Move", exact=True)
    page.locator(".tracks .shape-lane").click(position={"x": 100, "y": 10})
    knob = page.locator(".knob").first.bounding_box()
    x, y = knob["x"] + 13, knob["y"] + 13
    stroke((x, y), (x + 90, y + 40))
    expect(page.locator(".shape-lane .key")).to_have_count(2)
    studio.until(lambda: handle()[1] > 0.2 and '"held":true' not in states[-1].data)
    dragged = handle()

    for pose.pose.position.z in (0.0, -0.1):
        remote.publish(pose)
    studio.until(lambda: handle()[2] < dragged[2] - 0.099 and '"held":true' not in states[-1].data)
    page.keyboard.press("Control+z")
    studio.until(lambda: np.allclose(handle(), dragged))

    # From the top of the rings to the left, seen from between x and y, is about x or y.
    knob = page.locator(".knob").first.bounding_box()
    x, y = knob["x"] + 13, knob["y"] + 13
    stroke((x, y - 58), (x - 20, y - 54))
    studio.until(lambda: '"held":true' not in states[-1].data and turn()[3] < 0.999)
    assert turn()[0] + turn()[1] > 0.1
    studio.press("Undo", exact=True)
    studio.until(lambda: turn()[3] > 0.999999)

    key = page.locator(".shape-lane .key").last.bounding_box()
    stroke((key["x"] + 9, key["y"] + 9), (key["x"] + 300, key["y"] + 9))
    studio.until(lambda: json.loads(states[-1].data)["seconds"] > 1.5)

    with page.expect_download() as download:
        studio.press("Export animation")
    glb = download.value.path().read_bytes()
    forward, left, up = (dragged - rest) * 3 / 1.75
    assert (morphed(glb, 4) - BAR.vertices)[-1] == pytest.approx((left, -forward, up), abs=1e-4)
    assert morphed(glb, 4)[:4] == pytest.approx(BAR.vertices[:4])

    (solver,) = studio.until(lambda: len(found := studio.running.process.children()) == 1 and found)
    assert studio.running.stop() == 0
    assert not solver.is_running()
