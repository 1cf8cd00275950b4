"""Getting the extension into Blender, and the studio's guards on its routes."""

import io
import json
import os
import sys
import tomllib
import urllib.error
import urllib.request
import zipfile

import pytest

from hand_puppet_nodes import __version__
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.studio.server import StudioServer
from hand_puppet_nodes.studio.tabs import PuppetView
from tests.support.commands import run, saved
from tests.support.data import need
from tests.support.gallery import BLENDER_5

# `bpy` has no program, but it has all that the program runs for these arguments.
PROGRAM = """import os, sys, bpy
if sys.argv[1] == "--version":
    print("Blender", bpy.app.version_string, flush=True)
else:
    from bl_pkg.bl_extension_cli import cli_extension_handler
    assert sys.argv[1:3] == ["--command", "extension"]
    assert cli_extension_handler(sys.argv[3:]) == 0
    assert hasattr(bpy.types.Scene, "hand_puppet")
os._exit(0)
"""


def program(path, text):
    saved(path, text).chmod(0o755)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="its programs are scripts")
def test_blender_installs_it_and_switches_it_on(tmp_path, monkeypatch):
    need(BLENDER_5.exists(), "Blender 5, which `make .venv/blender/installed` installs")
    python = os.environ.get("BLENDER_PYTHON", BLENDER_5)
    monkeypatch.setenv("HOME", str(tmp_path))
    run("blender", "install", "--blender", program(tmp_path / "new", f"#!{python}\n{PROGRAM}"))
    assert [*tmp_path.glob("**/user_default/hand_puppet/interface.py")]
    assert (
        b"bl_ext.user_default.hand_puppet" in next(tmp_path.glob("**/userpref.blend")).read_bytes()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="its programs are scripts")
def test_with_no_blender_to_run_it_is_copied_to_each_that_has_been_used(tmp_path, monkeypatch):
    old = program(tmp_path / "blender", "#!/bin/sh\necho Blender 3.6.2")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PuppetError, match=r"is not Blender 4\.2"):
        run("blender", "install", "--blender", old)
    with pytest.raises(PuppetError, match="found no Blender"):
        run("blender", "install")
    for version in ("3.6", "4.2", "10.0"):
        (tmp_path / "xdg_config_home/blender" / version).mkdir(parents=True)
    run("blender", "install")
    assert {path.parts[-5] for path in tmp_path.glob("**/blender_manifest.toml")} == {"4.2", "10.0"}


def test_the_studio_offers_the_zip_and_refuses_other_sites_and_other_versions():
    (server := StudioServer(0, "/puppet", PuppetView(lambda command: None))).start()

    def fetch(route, body=None, kind="application/json", **headers):
        request = urllib.request.Request(
            server.url + route, body, {"Content-Type": kind, **headers}
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    try:
        with zipfile.ZipFile(io.BytesIO(fetch("/blender/hand_puppet.zip")[1])) as archive:
            assert (
                tomllib.loads(archive.read("blender_manifest.toml").decode())["version"]
                == __version__
            )
        later = json.dumps({"version": 2, "unit": 1, "fps": 24, "objects": []}).encode()
        for route in ("rate", "action", "curves", "live"):
            route = f"/blender/{route}"
            assert fetch(route, later, Origin="http://elsewhere.example")[0] == 403
            assert b"application/json" in fetch(route, later, "text/plain")[1]
            assert b"another version" in fetch(route, later)[1]
            assert b"cannot be read" in fetch(route, later[:-9])[1]
    finally:
        server.stop()
