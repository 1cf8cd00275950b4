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
from tests.support.kernels import lend_kernels
from tests.support.scripts import served_scripts

pytestmark = [
    pytest.mark.skipif(not os.environ.get("CI"), reason="takes minutes; set CI=true to run it"),
    pytest.mark.timeout(900),
]

# Each environment's Python sets its own library path.
FRESH = {"_ROS_WHEELS_BOOTSTRAP_COMPLETE": "", "LD_LIBRARY_PATH": "", "PYTHONPATH": ""}


@pytest.fixture(autouse=True)
def no_node(tmp_path, monkeypatch):
    """The PATH's other programs, as on a machine that has never had Node."""
    (folder := tmp_path / "programs").mkdir()
    places = (Path(place).absolute() for place in reversed(os.get_exec_path()))
    programs = {program.name: program for place in places for program in place.glob("*")}
    for name in programs.keys() - {"node", "nodejs", "npm", "npx"}:
        (folder / name).symlink_to(programs[name])
    monkeypatch.setenv("PATH", str(folder))


def run(*command, cwd):
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | FRESH, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def install(source, folder, *options):
    """Returns the package's folder."""
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=folder)
    pip = (sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install")
    run(*pip, "--no-compile", *options, source, cwd=folder)
    (package,) = (folder / "venv").glob("lib/*/site-packages/hand_puppet_nodes")
    return package


def test_a_wheel_from_the_source_archive_holds_what_a_git_url_installs(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob(f"hand_puppet_nodes-{__version__}-*.whl")
    package = install(f"git+{ROOT.as_uri()}", tmp_path, "--no-deps")
    installed = {path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()}
    with ZipFile(wheel) as archive:
        packed = {Path(name) for name in archive.namelist() if name.startswith(package.name + "/")}
    assert installed == packed


def test_a_page_that_does_not_build_fails_even_an_editable_install(tmp_path):
    run("git", "clone", "--quiet", ROOT, "copy", cwd=tmp_path)
    (tmp_path / "copy/web/package-lock.json").write_text("{")
    with pytest.raises(AssertionError, match="The studio's page could not be built"):
        install("--editable=copy", tmp_path, "--no-deps")


def test_an_install_from_a_git_url_runs_the_graph_and_the_studio(launch, tmp_path):
    lend_kernels(install(f"git+{ROOT.as_uri()}", tmp_path, "-c", ROOT / "constraints.txt"))
    programs = tmp_path / "venv/bin"
    running, probe = launch(program=programs / "handpuppet", environment=FRESH), launch.probe()
    poses = probe.collect("pose")
    probe.until(lambda: len({bytes(pose.data) for pose in poses}) > 50)
    fetch = build_opener(ProxyHandler({})).open
    assert b"/static/main.js" in fetch(running.url).read()
    assert "WebGLRenderer" in served_scripts(running.url)
    assert fetch(f"{running.url}/character.glb").read(4) == b"glTF"
    assert (programs.parent / "share/hand_puppet_nodes/launch/live.launch.yaml").is_file()
    assert running.stop() == 0
