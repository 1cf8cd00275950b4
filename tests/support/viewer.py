"""The stream page in a real browser, with the test in place of the graph and the clock."""

import base64
import io
from pathlib import Path
from urllib.parse import urlparse

import msgspec
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.rig.description import describe
from hand_puppet_nodes.studio import server
from tests.support.browser import instrument


class Viewer:
    def __init__(self, page):
        self.page, self.fetched = page, []
        page.route("**/*", self._answer)
        instrument(page)
        page.add_init_script(path=Path(__file__).with_suffix(".js"))
        page.goto("http://localhost/stage?follow=false")

    def _answer(self, route):
        self.fetched.append(path := urlparse(route.request.url).path)
        name = "stream.html" if path == "/stage" else path.removeprefix("/static/")
        if path == "/character.glb":
            route.fulfill(body=self.character.gltf.to_glb())
        elif (server.STATIC / name).is_file():
            headers = {"Content-Security-Policy": server._POLICY}
            route.fulfill(path=server.STATIC / name, headers=headers)
        else:
            route.fulfill(status=404)

    def open(self, path):
        self.character = load_character(str(path))
        self.rig = self.character.rig
        self.page.evaluate("delete document.body.dataset.character")
        self.page.evaluate("(rig) => tell({ rig })", msgspec.to_builtins(describe(self.rig)))
        self.page.wait_for_selector("body[data-character]", state="attached")

    def pose(self, rotations=(), offset=(0, 0, 0)):
        """(joints, 7). `rotations` has a rotation vector for some joints, in their own axes."""
        rotations, worlds, rows = dict(rotations), [], []
        for number, joint in enumerate(describe(self.rig).joints):
            rotation = Rotation.from_quat(joint.rotation) * Rotation.from_rotvec(
                rotations.get(number, (0, 0, 0))
            )
            place, world = np.array(joint.translation), rotation
            if joint.parent >= 0:
                above = worlds[joint.parent]
                place, world = rows[joint.parent][:3] + above.apply(place), above * rotation
            place = place + (offset if number == self.rig.roles["hips"] else 0)
            worlds.append(world)
            rows.append(np.concatenate([place, rotation.as_quat()]))
        return np.array(rows)

    def play(self, poses, seconds, watched=()):
        """Where those nodes are in the file's space: (poses, nodes, 3)."""
        script = """([poses, seconds, names]) => poses.map((pose) => {
          play(pose, seconds);
          return names.map(placeOf);
        })"""
        return np.array(self.page.evaluate(script, [[*map(self._told, poses)], seconds, watched]))

    def picture(self, pose):
        """(rows, columns, 4)"""
        address = self.page.evaluate("picture", self._told(pose))
        return np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))), int)

    def _told(self, pose):
        return {"rig": self.rig.id, "joints": pose.ravel().tolist()}
