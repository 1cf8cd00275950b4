"""Memory over one take and one bag of 20 minutes, in real time."""

import time

from benchmarks.figure import Figure
from benchmarks.recording import graph
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.tracks import POSES

MINUTES, RATE = 20, 120


def measure():
    with graph(recording=True) as (running, probe, folder):
        memory = []
        for _ in range(MINUTES):
            time.sleep(59)
            probe.spin(1)
            # Without its libraries' pages, which the system may take back and so hide a leak.
            held = running.process.memory_info()
            memory.append((held.rss - held.shared) / 1e6)
        store = Store(folder / "shot.puppet")
        stamps = [pose.stamp for pose in store.read(1, POSES)]
        sizes = [path.stat().st_size / 1e6 for path in (store.path, folder / "bag/bag.mcap")]
    yield Figure("private memory after 2 minutes", memory[1], "MB")
    yield Figure(f"private memory after {MINUTES} minutes", memory[-1], "MB")
    yield Figure("highest, over that after 2 minutes", max(memory) / memory[1], at_most=1.05)
    missing = round((stamps[-1] - stamps[0]) * RATE / 1e9) + 1 - len(stamps)
    yield Figure(f"poses missing of {len(stamps)}", missing, at_most=0)
    yield Figure("the project, a minute", sizes[0] / MINUTES, "MB")
    yield Figure("the bag, a minute", sizes[1] / MINUTES, "MB")
