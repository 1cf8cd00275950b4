"""Installed outside the checkout, it runs the whole job."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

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


def test_a_wheel_and_a_git_url_install_alike_and_run_the_graph_and_the_studio(launch, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    programs = tmp_path / "venv/bin"
    # By way of the source archive, so that both are whole.
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob(f"hand_puppet_nodes-{__version__}-*.whl")
    pip = (sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-compile")
    run(*pip, "-c", ROOT / "constraints.txt", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    (package,) = (tmp_path / "venv").glob("lib/*/site-packages/hand_puppet_nodes")
    installed = {path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()}
    with ZipFile(wheel) as archive:
        packed = {Path(name) for name in archive.namelist() if name.startswith(package.name + "/")}
    assert installed == packed
    run(*pip, "--force-reinstall", "--no-deps", wheel, cwd=tmp_path)

    running, probe = launch(program=programs / "handpuppet", environment=FRESH), launch.probe()
    poses = probe.collect("pose")
    probe.until(lambda: len({bytes(pose.data) for pose in poses}) > 50)
    fetch = build_opener(ProxyHandler({})).open
    assert b"/static/main.js" in fetch(running.url).read()
    assert b"WebGLRenderer" in fetch(f"{running.url}/static/main.js").read()
    assert fetch(f"{running.url}/character.glb").read(4) == b"glTF"
    assert (programs.parent / "share/hand_puppet_nodes/launch/live.launch.yaml").is_file()
    assert running.stop() == 0
