import gc
import os
import subprocess
from contextlib import closing
from importlib.util import find_spec
from itertools import compress

# As the commands do, and before numpy is imported. Its threads only fight the other worker.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from hand_puppet_nodes.devices import link
from hand_puppet_nodes.devices.wiimote import playback
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.runtime.local_bus import LocalBus
from tests.support.data import HUMANOIDS, character, need
from tests.support.disk import SmallDisk
from tests.support.graph import Launches, own_domain
from tests.support.stepped import SteppedClock, SteppedGraph
from tests.support.tiers import is_usual

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
gc.set_threshold(50_000)  # as the commands do


def pytest_addoption(parser):
    parser.addoption("--usual", action="store_true", help="Leave out what support/tiers.py lists.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("usual"):
        items[:] = [*compress(items, is_usual(items))]


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads the user's calibration, or leaves anything in their home."""
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "ROS_HOME"):
        monkeypatch.setenv(variable, os.fspath(tmp_path / variable.lower()))


@pytest.fixture(scope="session")
def mannequin():
    return load_character().rig


@pytest.fixture(params=["mannequin", *HUMANOIDS])
def any_rig(request):
    return character(request.param).rig


@pytest.fixture
def disk(tmp_path):
    """A real file system that a test can fill."""
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    need(
        os.name == "posix" and os.geteuid() == 0 and subprocess.run(mount).returncode == 0,
        "the right to mount a tmpfs",
    )
    yield SmallDisk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def launch(tmp_path):
    with Launches(tmp_path) as launches:
        yield launches


@pytest.fixture
def local_launch(tmp_path):
    """Real processes too, on the local bus, in which ROS cannot be imported."""
    with Launches(tmp_path, bus="local") as launches:
        yield launches


@pytest.fixture
def stepped(tmp_path, monkeypatch):
    """A launch file's nodes in this process, on a clock that never waits."""
    monkeypatch.chdir(tmp_path)
    with closing(SteppedGraph()) as graph:
        for module in (link, playback):
            monkeypatch.setattr(module, "paced", graph.bus.clock.paced)
        yield graph


@pytest.fixture
def ros_bus():
    need(find_spec("rclpy"), "rclpy")
    from hand_puppet_nodes.ros.bus import RosBus

    with own_domain() as domain, closing(RosBus(domain=domain)) as bus:
        yield bus


@pytest.fixture(params=["local", "ros"])
def bus(request):
    if request.param == "ros":
        yield request.getfixturevalue("ros_bus")
    else:
        with closing(LocalBus(SteppedClock())) as local:
            yield local
