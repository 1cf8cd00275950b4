"""Blender with the extension, in a process that tests share. BLENDER_PYTHON names another."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import numpy as np

from tests.support.commands import run
from tests.support.data import need
from tests.support.gallery import BLENDER_5


class Blender:
    """Its methods are the functions of extension_script.py."""

    def __init__(self, folder):
        python = Path(os.environ.get("BLENDER_PYTHON", BLENDER_5))
        need(python.exists(), "Blender 5, which `make .venv/blender/installed` installs")
        run("blender", "zip", "-o", folder / "extension.zip")
        with (folder / "blender.log").open("w") as log:
            self._process = subprocess.Popen(
                [python, "-P", Path(__file__).with_name("extension_script.py")],
                env={"PATH": os.defpath, "HOME": str(folder)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self._reader, self.meanwhile = ThreadPoolExecutor(1), None
        assert self.install(str(folder / "extension.zip"))

    def __getattr__(self, name):
        return partial(self._call, name)

    def close(self):
        self._process.kill()
        self._process.communicate()

    def paths(self, name, frames):
        """Each bone's (frames, 4, 4), and under no name the object's."""
        return {bone: np.array(one) for bone, one in self.played(name, [*frames]).items()}

    def _call(self, function, /, *arguments, **options):
        print(
            json.dumps([function, arguments, options], default=str),
            file=self._process.stdin,
            flush=True,
        )
        line = self._reader.submit(self._process.stdout.readline)
        while self.meanwhile and not wait([line], 0.02).done:
            self.meanwhile()
        answer = json.loads(line.result())
        assert "error" not in answer, answer["error"]
        return answer["result"]
