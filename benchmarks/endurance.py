"""Memory and delay over two hours of performing, in real time, with a bag and the page open.

Each minute one of two actors is performed again for 40 seconds, while the other plays.
"""

import shutil
import sys
import time
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright
from std_srvs.srv import Trigger

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import RATE, scratch, watch
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.browser import QUIET, instrument
from tests.support.data import DATA

MINUTES, PASS_SECONDS = 120, 40.0
PART = 10  # minutes, at the start and at the end
SETTLING = 5  # minutes


def measure():
    hero = f"character:={DATA / 'rigs/quaternius_male.glb'}"
    with scratch() as launch:
        running = launch(hero, "project:=shot.puppet", "record:=bag")
        with open_page(running.url) as page:
            memory, heaps, delays = np.transpose([*perform(launch.probe(), running.process, page)])
        store = Store(launch.folder / "shot.puppet")
        takes = [[pose.stamp for pose in store.read(one.id, POSES)] for one in store.work().takes]
        sizes = [path.stat().st_size / 1e6 for path in (store.path, launch.folder / "bag/bag.mcap")]
    assert len(takes) == MINUTES
    for name, series, growth in (("the graph", memory, 1.1), ("the page", heaps, 1.2)):
        peer = Peer("at first", series[SETTLING : SETTLING + PART].max())
        yield Share(f"most memory of {name}", series.max(), "MB", at_most=growth, peer=peer)
    first, last = Peer("the first", np.median(delays[:PART])), np.median(delays[-PART:])
    yield Share(f"latency in the last {PART} minutes", last, "ms", at_most=1.2, peer=first)
    missing = sum(round(np.ptp(stamps) * RATE / 1e9) + 1 - len(stamps) for stamps in takes)
    yield Figure(f"poses missing of {sum(map(len, takes)):,}", missing, at_most=0)
    yield Figure("the project, a minute of takes", sizes[0] / MINUTES * 60 / PASS_SECONDS, "MB")
    yield Figure("the bag, a minute", sizes[1] / MINUTES, "MB")


def perform(probe, process, page):
    """Each minute's memory of the graph and of the page, and its median delay."""

    def ask(command, **values):
        return probe.ask(f"keyframe_recorder/{command}", **values).successful

    transport, state = probe.latched("transport"), probe.latched("shot")
    probe.until(lambda: state()["shot"]["actors"])
    assert ask("shot/add_actor", like=str(state()["lead"]), name="Second", y=1.0)
    assert ask("shot/adjust", length=PASS_SECONDS)
    probe.until(lambda: len(state()["shot"]["actors"]) == 2)
    began = time.monotonic()
    for minute in range(MINUTES):
        actor = state()["shot"]["actors"][minute % 2]
        assert ask("shot/select", actor=str(actor["id"]))
        for track in actor["tracks"]:
            assert ask("layers/delete", layer=str(track["id"]))
        assert ask("layers/arm", parts="body")
        probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
        probe.until(lambda: transport()["state"] == "recording")
        delay = np.median(watch(probe, process)["delays"])
        probe.until(lambda: transport()["state"] != "recording")
        # Without its libraries' pages, which the system may take back and so hide a leak.
        held = process.memory_info()
        figures = (held.rss - held.shared) / 1e6, heap(page), delay
        print(f"minute {minute + 1}:", np.round(figures, 2), file=sys.stderr)
        yield figures
        probe.spin(began + 60 * (minute + 1) - time.monotonic())


@contextmanager
def open_page(url):
    """It does all but paint the stage, which without a graphics card would take every core."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader", *QUIET]
        )
        page = browser.new_page(device_scale_factor=0.25)
        instrument(page)
        page.goto(url)
        page.wait_for_selector("body[data-character]")
        yield page.context.new_cdp_session(page)


def heap(page):
    page.send("HeapProfiler.collectGarbage")
    return page.send("Runtime.getHeapUsage")["usedSize"] / 1e6
