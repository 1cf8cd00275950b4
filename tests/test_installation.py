"""Installed outside the checkout, it runs the whole job."""

import os
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

from hand_puppet_nodes import __version__
from tests.support.data import ROOT

pytestmark = [
    pytest.mark.skipif(not os.environ.get("CI"), reason="takes minutes; set CI=true to run it"),
    pytest.mark.timeout(900),
]

# Each environment's Python sets its own library path.
FRESH = {"_ROS_WHEELS_BOOTSTRAP_COMPLETE": "", "LD_LIBRARY_PATH": "", "PYTHONPATH": ""}


def run(*command, cwd):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | FRESH, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    return folder / "venv/bin"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_the_graph_and_the_studio(programs, launch, tmp_path, origin):
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":  # by way of the source archive, so that both are whole
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
        (package,) = tmp_path.glob(f"hand_puppet_nodes-{__version__}-*.whl")
    run(programs / "pip", "uninstall", "-y", "hand_puppet_nodes", cwd=tmp_path)
    run(
        programs / "pip",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        package,
        cwd=tmp_path,
    )

    running, probe = launch(program=programs / "handpuppet", environment=FRESH), launch.probe()
    poses = probe.collect("pose")
    probe.until(lambda: len({bytes(pose.data) for pose in poses}) > 50)
    fetch = build_opener(ProxyHandler({})).open
    assert b"/static/main.js" in fetch(running.url).read()
    assert b"WebGLRenderer" in fetch(f"{running.url}/static/main.js").read()
    assert fetch(f"{running.url}/character.glb").read(4) == b"glTF"
    assert (programs.parent / "share/hand_puppet_nodes/launch/live.launch.yaml").is_file()
    assert running.stop() == 0
