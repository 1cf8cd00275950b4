"""This machine's Chromium on the studio of Windows's Python. wine.sh runs it."""

import base64
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import PureWindowsPath

import numpy as np
from playwright.sync_api import expect

from hand_puppet_nodes.project.store import Store
from tests.support.browser import DROP, browser_page, instrument, record_take, shared_browser  # noqa: F401
from tests.support.data import data_file
from tests.support.graph import until
from tests.support.motion import Player

_MAIN = "from hand_puppet_nodes.cli.main import handpuppet; handpuppet()"


@contextmanager
def studio(page, folder, *arguments):
    """It is killed at the end."""
    project = PureWindowsPath("Z:", folder, "舞台.puppet")
    launch = ["launch", "live", "port:=0", "open_browser:=false", f"project:={project}", *arguments]
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    python = ["wine", os.environ["WINDOWS_PYTHON"]]
    with subprocess.Popen([*python, "-c", _MAIN, *launch], env=variables, **pipes) as process:
        try:
            found = (re.search(rb"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            page.goto(next(filter(None, found))[0].decode())
            page.wait_for_selector("body[data-character]")
            page.wait_for_function("() => told.pose && told.project && told.transport")
            yield
        finally:
            subprocess.run(["wineserver", "--kill"])  # all of WINEPREFIX, as a power cut would
            subprocess.run(["wineserver", "--wait"])


def test_a_take_is_recorded_on_a_dropped_character_and_exported_after_a_kill(page, tmp_path):
    instrument(page)
    with studio(page, tmp_path):
        hero = base64.b64encode(data_file("rigs/kenney_zombie.glb").read_bytes()).decode()
        page.evaluate(DROP, ["ゾンビ.glb", hero])
        page.wait_for_selector("body[data-character*='ゾンビ']")
        record_take(page, "Aux")
        store = Store(tmp_path / "舞台.puppet")
        (take,) = until(lambda: [one for one in store.takes() if one.name == "Aux"])
    with studio(page, tmp_path, "source:=none"):
        page.wait_for_selector("body[data-character*='ゾンビ']")
        expect(page.get_by_label("Take name")).to_have_value("Aux")
        with page.expect_download() as download:
            page.get_by_role("button", name="Export").click()
        player = Player(download.value.path().read_bytes())
        expect(page.get_by_text("Saved in 舞台.puppet")).to_be_attached()
    assert download.value.suggested_filename == "_Aux.glb"
    assert abs(player.times[-1] - (take.end - take.start) / 1e9) < 0.05
    assert max(np.ptp(one, axis=0).max() for one in player.paths(player.times).values()) > 0.05
