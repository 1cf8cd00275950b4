"""The deformer's session, its solver and a project, joined as in the graph but in one process."""

import secrets

import msgspec
import numpy as np

from hand_puppet_nodes.commands import commands_of
from hand_puppet_nodes.deform import commands
from hand_puppet_nodes.deform.deformation import Edit, Kept
from hand_puppet_nodes.deform.session import MeshSession
from hand_puppet_nodes.deform.state import solver_file
from hand_puppet_nodes.editor.meshes import Meshes
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.worker import find, outcome, scratch_folder
from hand_puppet_nodes.project.project import Project
from tests.support.motion import Player


def do(editor, name, **arguments):
    return commands_of(commands)[name].run(lambda: editor, arguments)


def sent(value, kind):
    return msgspec.json.decode(msgspec.json.encode(value), type=kind)


class Solver:
    """A queue that answers only when it is told to, as a slow one would."""

    def __init__(self):
        self._folder = secrets.token_hex(8)
        scratch_folder(self._folder).mkdir()
        self.busy, self.requests, self.doing = None, [], []

    def scratch(self, lane):
        return self._folder

    def unlisted(self, lane):
        return self.busy and Job("", "")

    def start(self, title, function, *arguments, then, failed, **options):
        self.busy = function, then, failed
        self.requests.append(arguments)

    def answer(self):
        (function, then, failed), self.busy = self.busy, None

        def progress(fraction, doing):
            self.doing.append(doing)

        state, result = outcome(lambda: then(find(function)(*self.requests[-1], progress=progress)))
        if state == "failed":
            failed(result)


class OpenMesh:
    def __init__(self, path, monkeypatch):
        monkeypatch.setattr("tempfile.tempdir", str(path.parent))
        self.project, self.problems, self._edit = Project(path), [], ""
        self.solver, self.meshes = Solver(), Meshes(self.project)
        self.session = MeshSession(self.solver, self._keep, self.problems.append)

    def _keep(self, edit):
        self._edit = edit.id
        self.meshes.open(edit.description, sent(edit, Edit).deformation)

    def echo(self):
        kept = Kept(self.meshes.in_use, self._edit, True, str(self.project.store.path))
        self.session.hear(sent(kept, Kept))

    def settle(self, seconds=0.0):
        self.echo()
        while self.session.step(seconds, 0.06) or self.solver.busy:
            self.solver.answer()
            seconds = 0.0
        return self

    def open(self, path=""):
        self.session.open(str(path))
        return self.settle()

    def do(self, name, **arguments):
        do(self.session.require_editor(), name, **arguments)
        return self.settle()

    def places(self):
        """On the stage, as the page gets them."""
        shown = self.session.state().shown
        path = solver_file(shown.folder, shown.mesh, "shape", shown.shape)
        return np.fromfile(path, "<f4").reshape(-1, 6)[:, :3]


def morphed(glb, time):
    """The first primitive's vertices, as the specification says to play them."""
    player = Player(glb)
    primitive = player.tree["meshes"][0]["primitives"][0]
    sampler = player.tree["animations"][0]["samplers"][0]
    times = player.read(sampler["input"]).ravel()
    columns = player.read(sampler["output"]).reshape(len(times), -1).T
    pairs = zip(columns, primitive["targets"], strict=True)
    moves = (np.interp(time, times, one) * player.read(to["POSITION"]) for one, to in pairs)
    return player.read(primitive["attributes"]["POSITION"]) + sum(moves)
