from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from hand_puppet_nodes.formats.meshes import obj
from tests.support.browser import Studio
from tests.support.deforming import morphed
from tests.support.films import save_film
from tests.support.meshes import bar
from tests.support.shots import beeps

BAR = bar()


def test_a_dropped_mesh_is_painted_bent_keyed_and_exported(launch, page, tmp_path):
    from geometry_msgs.msg import PoseStamped

    studio = Studio(launch, page, "source:=none", f"project:={tmp_path / 'p.puppet'}")
    probe, knob = studio.probe, page.locator(".knob").first

    assert not studio.running.process.children()  # no solver until there is a mesh
    studio.drop("bar.obj", obj.write(BAR))
    page.wait_for_selector("body[data-mode=deform][data-mesh=bar]")
    state, deformation = map(studio.told, ("deform", "deformation"))

    def handle(field="position"):
        return np.array(state()["handles"][0][field])

    @contextmanager
    def an_edit():
        """It is over when the page has heard that it is kept, and that the handle is free."""
        before = deformation()
        yield
        studio.until(lambda: deformation() != before and not state()["handles"][0]["held"])

    assert probe.ask("mesh_deformer/paint", layer="fixed", vertices="0-3").successful
    studio.until(lambda: deformation()["deformation"]["marks"])
    studio.press("Box")
    studio.pull((450, 100), (650, 230))
    studio.until(lambda: state()["handles"] and handle()[2] > 1.4)
    rest = handle()
    # Well ahead of its use: a best-effort subscriber may find it later than it finds them.
    remote, pose = probe.publisher("handles/wiimote", PoseStamped), PoseStamped()

    length = studio.field("Length")
    length.fill("9999")
    length.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Length must be a number from 0 to 120")

    studio.press("Move", exact=True)
    page.mouse.click(*studio.on_ruler(0.5))
    with an_edit():
        studio.pull(start := studio.middle(knob), np.add(start, (90, 40)))
    expect(page.locator("#timeline")).to_contain_text("Key 2 of 2")
    studio.until(lambda: handle()[1] > 0.2 and not handle("held"))
    dragged = handle()

    with an_edit():
        for pose.pose.position.z in (0.0, -0.1):
            remote.publish(pose)
        studio.until(lambda: handle()[2] < dragged[2] - 0.099)
    with an_edit():
        page.keyboard.press("Control+z")
    studio.until(lambda: np.allclose(handle(), dragged))

    # From the top of the rings to the left, seen from between x and y, is about x or y.
    with an_edit():
        x, y = studio.middle(knob)
        studio.pull((x, y - 58), (x - 20, y - 54))
        studio.until(lambda: sum(handle("rotation")[:2]) > 0.1)
    with an_edit():
        studio.press("Undo", exact=True)
    studio.until(lambda: handle("rotation")[3] > 0.999999)

    with an_edit():
        studio.pull(*(studio.on_ruler(seconds, ".lane.keys") for seconds in (0.5, 1.75)))
    studio.until(lambda: state()["seconds"] > 1.5)

    with page.expect_download() as download:
        studio.press("Export animation")
    glb = download.value.path().read_bytes()
    forward, left, up = (dragged - rest) * 3 / 1.75
    upright = BAR.vertices[:, [0, 2, 1]] * (1, 1, -1)
    assert (morphed(glb, 4) - upright)[-1] == pytest.approx((left, up, forward), abs=1e-4)
    assert morphed(glb, 4)[:4] == pytest.approx(upright[:4], abs=1e-6)

    studio.drop("cut.off", b"OFF\n4 1 0\n0 0 0\n")
    expect(page.locator("#toast")).to_contain_text("cut.off: is cut off")

    with an_edit():
        studio.pull(*(studio.on_ruler(seconds, ".lane.keys") for seconds in (1.75, 0.125)))
    with an_edit():
        studio.enter("Length", 0.125)
    studio.drop("line.wav", beeps(1, [0.06]))
    expect(page.locator(".lane.audio")).to_be_visible()
    studio.press("Save a video")
    film = save_film(studio, tmp_path)
    clay = [np.nonzero(frame.min(axis=2) > 90)[1].mean() for frame in film.frames]
    assert (len(clay), film.first_sound) == (3, pytest.approx(0.06, abs=0.03))
    assert np.diff(clay).min() > 1  # pixels, as it bends to its left

    workers = studio.until(studio.running.process.children)
    assert studio.running.stop() == 0
    assert not any(worker.is_running() for worker in workers)
