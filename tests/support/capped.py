"""Reads each file that it is given with little memory to spare, and prints what came of it."""

import json
import resource
import sys
from pathlib import Path

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.contact_file import read_contacts
from hand_puppet_nodes.formats.imu_log import read_imu_log
from hand_puppet_nodes.pipeline.summaries import summarise
from hand_puppet_nodes.runtime.launch_file import read_launch_file

SPARE, SECONDS = 500 * 2**20, 60  # over ten times what it takes: only a runaway meets it


def read(path):
    if path.name.endswith(".launch.yaml"):
        return read_launch_file(path, {})
    if path.suffix == ".yaml":
        return read_contacts(path, {})
    if path.suffix == ".log":
        return read_imu_log(path)
    if path.is_dir():
        bag = open_bag(path)
        return [*bag.damage, *(len(entry.data) for entry in bag.read(bag.channels))]
    return summarise(str(path), "")


if __name__ == "__main__":
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + SPARE,) * 2)
    used = resource.getrusage(resource.RUSAGE_SELF).ru_utime
    resource.setrlimit(resource.RLIMIT_CPU, (int(used) + SECONDS,) * 2)
    for path in map(Path, sys.argv[1:]):
        try:
            outcome = repr(read(path))
        except (PuppetError, MemoryError) as error:
            outcome = f"{type(error).__name__}: {error}"
        print(json.dumps([path.name, outcome[:600]]), flush=True)
