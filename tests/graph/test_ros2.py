"""ROS 2's own tools on a copy of the package, wherever they are on the PATH."""

import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
import yaml

from hand_puppet_nodes.runtime.launch_file import read_launch_file
from tests.support.data import ROOT
from tests.support.graph import PATIENCE, await_motion
from tests.support.kernels import lend_kernels
from tests.support.scripts import served_scripts

PACKAGE = "hand_puppet_nodes"
LIVE = ("launch", PACKAGE, "live.launch.yaml", "port:=0", "open_browser:=false")
SOURCES = ("package.xml", "setup.py", "setup.cfg", "pyproject.toml", "MANIFEST.in")
FOLDERS = ("config", "launch", "resource", "src", "web")

pytestmark = pytest.mark.skipif(not shutil.which("colcon"), reason="needs colcon")
NEEDS_ROS2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2")


@pytest.fixture(scope="module", params=[[], ["--symlink-install"]], ids=["copied", "linked"])
def workspace(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    built = shutil.ignore_patterns("__pycache__", "*.egg-info", "node_modules", "static")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / "src/puppet" / name, ignore=built)
    for name in SOURCES:
        shutil.copy(ROOT / name, folder / "src/puppet")
    build = subprocess.run(["colcon", "build", *request.param], cwd=folder, capture_output=True)
    assert build.returncode == 0, (build.stdout + build.stderr).decode()
    for solver in folder.glob(f"*/*/**/{PACKAGE}/ik/solver.py"):
        lend_kernels(solver.parents[1])
    return folder


@pytest.fixture
def sourced(workspace, launch):
    """Starts a program in the sourced workspace, on loopback as the manual says to."""
    shell = ("bash", "-c", 'source "$0" && exec "$@"', workspace / "install/setup.bash")
    variables = os.environ | {"ROS_DOMAIN_ID": str(launch.domain)}
    return lambda *words: launch.start(*shell, *words, environment=variables)


@pytest.fixture
def ros2(sourced):
    return partial(sourced, "ros2")


def answer(running):
    assert running.process.wait(PATIENCE) == 0, running.output
    return running.output


def test_colcon_installs_what_ros2_looks_for_and_the_graph_runs(workspace, sourced, launch):
    found = f"""if True:
        import {PACKAGE}, ament_index_python
        print({PACKAGE}.__file__, ament_index_python.get_package_prefix("{PACKAGE}"), sep="\\n")
    """
    module, prefix = map(Path, answer(sourced(sys.executable, "-c", found)).splitlines())
    assert (module.is_relative_to(workspace), prefix) == (True, workspace / "install" / PACKAGE)
    programs, share = prefix / "lib" / PACKAGE, prefix / "share" / PACKAGE
    for file in [ROOT / "package.xml", *ROOT.glob("launch/*"), *ROOT.glob("config/*")]:
        assert (share / file.relative_to(ROOT)).read_bytes() == file.read_bytes()
    live = share / "launch/live.launch.yaml"
    assert all(os.access(programs / one.executable, os.X_OK) for one in read_launch_file(live, {}))

    running = sourced(programs / "handpuppet", "launch", live, "source:=none", *LIVE[3:])
    sourced(programs / "demo_driver", "--ros-args", "-r", "__ns:=/puppet")
    assert "WebGLRenderer" in served_scripts(running.wait_for(r"http://127\.0\.0\.1:\d+"))
    await_motion(launch.probe(), "demo_driver", "ik_solver")
    assert running.stop() == 0


@NEEDS_ROS2
def test_ros2_launch_runs_the_graph_and_the_other_tools_reach_it(ros2, launch):
    running, probe = ros2(*LIVE), launch.probe()
    url = running.wait_for(r"http://127\.0\.0\.1:\d+")
    assert "WebGLRenderer" in served_scripts(url)
    await_motion(probe)
    direct = ("--no-daemon", "--spin-time", "3")  # a daemon would outlive the test

    info = answer(ros2("node", "info", *direct, "/puppet/ik_solver"))
    assert "/puppet/pose: sensor_msgs/msg/PointCloud2" in info

    controls, mapper = probe.latched("controls"), "/puppet/puppet_mapper"
    assert "successful" in answer(ros2("param", "set", *direct, mapper, "left_handed", "true"))
    probe.until(lambda: controls()["body_hand"] == "left")
    assert "successful" in answer(ros2("param", "set", *direct, mapper, "body_scale", "3"))
    assert "front, back" in answer(ros2("param", "set", *direct, mapper, "view", "above"))

    nodes = running.processes[1:]
    assert running.stop() == 0
    assert not any(node.is_running() for node in nodes)
    assert running.output.count("finished cleanly") == len(nodes), running.output


@NEEDS_ROS2
def test_ros2_launch_takes_an_outside_driver(ros2, launch):
    running, probe = ros2(*LIVE, f"driver:={ROOT / 'examples/glove_driver.py'}"), launch.probe()
    running.wait_for("The studio is at")
    await_motion(probe)
    assert {"hand_driver", "demo_driver"} & {*probe.node.get_node_names()} == {"hand_driver"}
    running.process.send_signal(signal.SIGINT)  # with no terminal, it passes this on itself
    assert running.process.wait(PATIENCE) == 0
    assert "ERROR" not in running.output


@NEEDS_ROS2
def test_ros2_launch_replays_and_records_a_bag(ros2, launch, tmp_path):
    arguments = (f"bag:={ROOT / 'tests/recordings/demo'}", "record:=again", "project:=shot.puppet")
    running = ros2("launch", PACKAGE, "replay.launch.yaml", *LIVE[3:], *arguments)
    running.wait_for("Finished demo")
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(PATIENCE) == 0
    assert "ERROR" not in running.output
    assert "largest mm" in answer(ros2("run", PACKAGE, "handpuppet", "bag", "check", "again"))
    assert (tmp_path / "shot.puppet").is_file()


@NEEDS_ROS2
def test_ros2_launch_runs_two_puppets(ros2, launch):
    running = ros2("launch", PACKAGE, "duet.launch.yaml", *LIVE[3:])
    await_motion(launch.probe("/right"), "keyframe_recorder")
    assert launch.probe("/left").latched("rig")()["name"] == "mannequin"
    assert running.output.count("[renderer-") == running.output.count("[renderer-1]") > 0


@NEEDS_ROS2
def test_ros2_run_starts_a_node_and_the_command(ros2, launch):
    running = ros2("run", PACKAGE, "demo_driver", "--ros-args", "-r", "__ns:=/puppet")
    probe = launch.probe()
    raw = probe.collect("hands/raw")
    probe.until(lambda: raw)
    assert running.stop() == 0
    assert "perform" in answer(ros2("run", PACKAGE, "handpuppet", "--help"))


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("launch/*.launch.yaml")))
@NEEDS_ROS2
def test_ros2_launch_reads_every_launch_file(ros2, name):
    shown = answer(ros2("launch", "--show-args", PACKAGE, name))
    actions = yaml.safe_load((ROOT / "launch" / name).read_text())["launch"]
    assert shown.startswith(("Arguments", "No arguments"))
    for action in actions:
        assert "arg" not in action or f"'{action['arg']['name']}':" in shown
