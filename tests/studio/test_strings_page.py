"""A creature in the studio: tied in the editor, performed with a device, and posed."""

import re
import time

import numpy as np
import yaml
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.recordings import open_recorded
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.browser import Studio
from tests.support.data import data_file
from tests.support.graph import parameters

MINE = "version: 1\nties: [{source: left palm, input: yaw, joint: tail}]"


def test_tying_the_wiimote_to_a_fox(launch, page, tmp_path):
    from geometry_msgs.msg import PoseStamped
    from std_srvs.srv import Trigger

    (file := tmp_path / "wag.yaml").write_text(MINE)
    project, bag = tmp_path / "fox.puppet", tmp_path / "bag"
    studio = Studio(
        *(launch, page, "source:=none", f"character:={data_file('rigs/fox.glb')}"),
        *(f"scheme:={file}", f"project:={project}", f"record:={bag}"),
        parameters(tmp_path, "keyframe_recorder", count_in=0.3),
    )
    probe, field = studio.probe, lambda name: page.get_by_label(name, exact=True)
    scheme, transport = studio.told("scheme"), probe.latched("transport")
    expect(page.locator("#tie-card")).to_contain_text("Tail")
    file.unlink()

    studio.press("Edit", exact=True)
    field("Source").select_option("wiimote")
    field("Gain").fill("2")
    page.mouse.click(550, 372)
    studio.until(lambda: scheme()["scheme"]["ties"][0]["joint"] != "tail")
    field("Joint").select_option("head")
    tie = {"source": "wiimote", "input": "yaw", "joint": "head", "output": "yaw", "gain": 2}
    studio.until(lambda: scheme()["scheme"]["ties"][0].items() >= tie.items())
    expect(page.locator(".tie")).to_contain_text("Head")
    with page.expect_download() as download:
        studio.press("Save", exact=True)
    assert yaml.safe_load(download.value.path().read_text())["ties"] == [tie]

    handle, start = probe.publisher("handles/wiimote", PoseStamped), studio.at("head")

    def stroke(until):
        def send():
            message, now = PoseStamped(), time.time_ns()
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(now, 10**9)
            rotation, q = (
                Rotation.from_euler("z", 0.4 * np.sin(now / 3e8)),
                message.pose.orientation,
            )
            q.x, q.y, q.z, q.w = rotation.as_quat()
            handle.publish(message)
            probe.spin(0.02)
            return until()

        studio.until(send)

    stroke(lambda: abs(studio.at("head")[1] - start[1]) > 0.02)
    assert probe.call(Trigger, "keyframe_recorder/record").success
    stroke(lambda: transport()["state"] == "recording" and transport()["seconds"] > 1)
    assert probe.call(Trigger, "keyframe_recorder/stop").success

    opener = page.locator("#scheme-editor input[type=file]")
    opener.set_input_files({"name": "<b>.yaml", "mimeType": "", "buffer": b"version: 7"})
    expect(page.locator("#toast")).to_contain_text("<b>.yaml: is not a version 1 scheme")
    studio.press("Close the editor")
    field("Scheme").select_option("quadruped")
    expect(page.locator("#tie-card")).to_contain_text("Left forepaw")
    expect(page.locator(".pads")).to_contain_text(re.compile("Tail.*Body.*Right hindpaw"))
    field("Scheme").select_option(label="wag")
    studio.until(lambda: scheme()["scheme"]["ties"][0].items() >= tie.items())

    studio.drop("swish.yaml", MINE.encode())
    expect(page.locator("#tie-card")).to_contain_text("Tail")
    field("Scheme").select_option(label="wag")
    expect(page.locator("#tie-card")).to_contain_text("Head")

    studio.press("Pose", exact=True)
    studio.until(
        lambda: probe.ask("keyframe_recorder/timeline/drag", part="hips", z=-0.2).successful
    )
    studio.until(lambda: studio.at("hips")[2] < 0.5)
    assert studio.running.stop() == 0
    assert "Traceback" not in studio.running.output

    store = Store(project)
    assert '"wiimote"' in store.load()[0].settings["puppet_mapper"]["scheme"]
    live = {pose.stamp: pose.joints for pose in store.read(store.takes()[0].id, POSES)}
    assert np.ptp([*live.values()], axis=0).max() > 0.05
    for source in (project, bag):
        recorded = open_recorded(source, "desktop")
        poses = Performer(recorded.character().rig, Tuning()).poses(recorded.inputs, max(live))
        again = {pose.stamp: pose.joints for pose in poses}
        stamps = [stamp for stamp in live if stamp >= min(again)]  # it rests until the first
        assert max(abs(again[stamp] - live[stamp]).max() for stamp in stamps) < 1e-9, source
