"""Memory and delay over one take and one bag of 30 minutes, in real time, with two tabs open."""

import shutil
import time
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import RATE, watch
from benchmarks.recording import graph
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.browser import QUIET, instrument

MINUTES, SETTLING = 30, 2
PART = 5  # minutes, at the start and at the end


def measure():
    with graph(recording=True) as (running, probe, folder), two_tabs(running.url) as tabs:
        memory, pages, delays, began = [], [], [], time.monotonic()
        for minute in range(1, MINUTES + 1):
            delays.append(np.median(watch(probe, running.process)["delays"]))
            time.sleep(max(began + 60 * minute - time.monotonic(), 0))
            # Without its libraries' pages, which the system may take back and so hide a leak.
            held = running.process.memory_info()
            memory.append((held.rss - held.shared) / 1e6)
            pages.append(max(map(heap, tabs)))
        store = Store(folder / "shot.puppet")
        stamps = [pose.stamp for pose in store.read(1, POSES)]
        sizes = [path.stat().st_size / 1e6 for path in (store.path, folder / "bag/bag.mcap")]
    for name, series, growth in (("the graph", memory, 1.05), ("a tab", pages, 1.2)):
        settled = series[SETTLING - 1 :]
        peer = Peer(f"after {SETTLING} minutes", settled[0])
        yield Share(f"most memory of {name}", max(settled), "MB", at_most=growth, peer=peer)
    first, last = Peer("the first", np.median(delays[:PART])), np.median(delays[-PART:])
    yield Share(f"latency in the last {PART} minutes", last, "ms", at_most=1.2, peer=first)
    missing = round((stamps[-1] - stamps[0]) * RATE / 1e9) + 1 - len(stamps)
    yield Figure(f"poses missing of {len(stamps):,}", missing, at_most=0)
    yield Figure("the project, a minute", sizes[0] / MINUTES, "MB")
    yield Figure("the bag, a minute", sizes[1] / MINUTES, "MB")


@contextmanager
def two_tabs(url):
    """They do all but paint the stage, which without a graphics card would take every core."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader", *QUIET]
        )
        pages = [browser.new_page(device_scale_factor=0.25) for _ in range(2)]
        for page in pages:
            instrument(page)
            page.goto(url)
            page.wait_for_selector("body[data-character]")
        yield [page.context.new_cdp_session(page) for page in pages]


def heap(tab):
    tab.send("HeapProfiler.collectGarbage")
    return tab.send("Runtime.getHeapUsage")["usedSize"] / 1e6
