"""The studio where there is no ROS."""

import json

import numpy as np
from playwright.sync_api import expect

from hand_puppet_nodes.project.store import Store
from tests.support.browser import instrument, record_take
from tests.support.graph import parameters, until
from tests.support.motion import Player


def test_a_take_is_recorded_reopened_after_a_kill_and_exported(local_launch, page, tmp_path):
    def open_studio(*arguments):
        running = local_launch("project:=shot.puppet", *arguments)
        page.goto(running.url)
        page.wait_for_selector("body[data-character]")
        page.wait_for_function("() => told.pose && told.project && told.transport")
        return running

    instrument(page)
    first = open_studio(parameters(tmp_path, "keyframe_recorder", count_in=0.0))
    record_take(page, "Bow")
    page.wait_for_function("() => told.project.takes[0]?.name == 'Bow'")
    (take,) = json.loads(page.evaluate("JSON.stringify(told.project.takes)"))
    until(lambda: [one.name for one in Store(tmp_path / "shot.puppet").takes()] == ["Bow"])
    first.kill()

    second = open_studio("source:=none")
    expect(page.get_by_label("Take name")).to_have_value("Bow")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    player = Player(download.value.path().read_bytes())
    assert abs(player.times[-1] - (take["end"] - take["start"]) / 1e9) < 0.05
    assert np.ptp(player.paths(player.times)["hips"], axis=0).max() > 0.01
    assert second.stop() == 0
    assert "Traceback" not in first.output + second.output
