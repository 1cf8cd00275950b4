"""Three layers, performed in a real browser."""

import time

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import Studio
from tests.support.data import data_file
from tests.support.layers import places_in
from tests.support.motion import turn_steps
from tests.support.probe import BEST_EFFORT, joints, stamp

TIMES = np.array([0.1, 0.5, 0.9, 1.4])


def test_each_layer_leaves_the_other_parts_as_they_were_and_the_export_is_the_playback(
    launch, page
):
    studio = Studio(launch, page, "source:=virtual")
    probe, panel = studio.probe, page.locator("#layers")
    transport, project = map(studio.told, ("transport", "project"))
    poses = probe.collect("pose", qos=BEST_EFFORT)
    assert probe.set("keyframe_recorder", count_in=0.0, from_mark=False).successful
    expect(page.get_by_text("in control")).to_have_count(2)

    def layers():
        return project()["stack"]["layers"]

    def played(seconds):
        assert probe.ask("keyframe_recorder/layers/play", at=seconds, paused=True).successful
        settled = time.time_ns() + 10**8
        studio.until(lambda: poses and stamp(poses[-1]) > settled)
        return joints(poses[-1])

    def record(parts, gesture):
        count = len(layers())
        for part in parts:
            panel.get_by_role("button", name=part).click()
        studio.until(lambda: len((transport()["layering"] or {}).get("armed", ())) == len(parts))
        studio.until(lambda: not transport()["layering"]["loading"])
        armed = transport()["layering"]["joints"]
        studio.drag(*gesture)
        page.keyboard.press("r")
        studio.until(lambda: len(layers()) > count)
        assert layers()[-1]["joints"] == armed
        if not count:
            studio.drag("body", 0.8, 0.9)
            studio.until(lambda: layers()[0]["last"] > 1.5 * 120)
            studio.until(lambda: transport()["state"] == "recording")
            page.keyboard.press("r")
        studio.until(lambda: transport()["layering"]["armed"] == [])
        return np.array([played(seconds) for seconds in TIMES])

    studio.press("Layers")
    motions = [record(["Legs"], ("body", 0.3, 0.5))]
    motions.append(record(["Left arm", "Right arm"], ("arms", 0.2, 0)))
    tools = page.locator("#tools")
    studio.until(lambda: tools.evaluate("(one) => one.scrollHeight <= one.clientHeight"))
    for end, seconds in (("Punch out", "1.2"), ("Punch in", "0.3")):
        panel.get_by_label(end).fill(seconds)
        panel.get_by_label(end).blur()
        studio.until(lambda: float(seconds) in (transport()["layering"]["punch"] or ()))  # noqa: B023
    panel.get_by_label("Speed").select_option("0.5")
    studio.until(lambda: transport()["speed"] == 0.5)
    motions.append(record(["Head"], ("head", 0.9, 0.2)))

    assert [layer["name"] for layer in layers()] == ["Legs", "Arms", "Head"]
    for layer, before, after in zip(layers()[1:], motions, motions[1:], strict=False):
        kept = [np.delete(one, layer["joints"], axis=1)[..., 3:] for one in (before, after)]
        assert np.array_equal(*kept)
        assert turn_steps([before, after]).max() > 5
    assert np.array_equal(motions[1][[0, -1]], motions[2][[0, -1]])  # outside the punch

    with page.expect_download() as download:
        panel.get_by_role("button", name="Export").click()
    exported = places_in(download.value.path().read_bytes(), studio.rig()["mesh"], TIMES)
    assert np.abs(exported - motions[2][..., :3]).max() < 1e-5

    panel.get_by_label("Mute").first.click()
    studio.until(lambda: layers()[2]["muted"])
    assert np.array_equal(played(TIMES[2]), motions[1][2])
    page.keyboard.press("Control+z")
    studio.until(lambda: not layers()[2]["muted"])
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()

    assert probe.set("ik_solver", character=str(data_file("rigs/cesium_man.glb"))).successful
    studio.until(lambda: studio.rig()["id"] != project()["stack"]["rig"])
    assert probe.ask("keyframe_recorder/layers/arm", parts="trunk").successful
    studio.until(lambda: (transport()["layering"] or {}).get("armed") == ["trunk"])
    studio.until(lambda: studio.rig()["name"] == "mannequin")
    assert "Traceback" not in studio.running.output
