"""The deformer's desk, its solver and a project, joined as in the graph but in one process."""

import msgspec
import numpy as np

from hand_puppet_nodes.commands import commands_of
from hand_puppet_nodes.deform import verbs
from hand_puppet_nodes.deform.sculpture import Edit, Kept
from hand_puppet_nodes.pipeline.mesh_bench import MeshBench
from hand_puppet_nodes.pipeline.mesh_worker import carried_out
from hand_puppet_nodes.takes import mesh_desk
from hand_puppet_nodes.takes.mesh_worker import solver_file, solver_folder
from hand_puppet_nodes.takes.project import Project
from tests.support.motion import Player


def do(editor, verb, **arguments):
    return commands_of(verbs)[verb].run(lambda: editor, arguments)


def sent(value, kind):
    return msgspec.json.decode(msgspec.json.encode(value), type=kind)


class Solver:
    """It answers only when it is told to, as a slow one would."""

    folder = "0" * 16

    def __init__(self, post):
        solver_folder(self.folder).mkdir(exist_ok=True)
        self.busy, self.orders, self.doing = False, [], []
        self._bench = MeshBench(self.folder, lambda reply: self.doing.append(reply.doing))

    def ask(self, order, hear):
        self.busy, self._hear = True, hear
        self.orders.append(order)

    def answer(self):
        self.busy = False
        self._hear(carried_out(self._bench, self.orders[-1]))


class Workbench:
    def __init__(self, path, monkeypatch):
        monkeypatch.setattr("tempfile.tempdir", str(path.parent))
        monkeypatch.setattr(mesh_desk, "MeshWorker", Solver)
        self.project, self.problems, self._edit = Project(path), [], ""
        self.desk = mesh_desk.MeshDesk(None, self._keep, self.problems.append)
        self.solver = self.desk._worker

    def _keep(self, edit):
        self._edit = edit.id
        self.project.set_sculpture(edit.description, sent(edit, Edit).sculpture)

    def echo(self):
        kept = Kept(self.project.sculpture, self._edit, True, str(self.project.store.path))
        self.desk.hear(sent(kept, Kept))

    def settle(self, seconds=0.0):
        self.echo()
        while self.desk.step(seconds, 0.06) or self.solver.busy:
            self.solver.answer()
            seconds = 0.0
        return self

    def open(self, path=""):
        self.desk.open(str(path))
        return self.settle()

    def do(self, verb, **arguments):
        do(self.desk.require_editor(), verb, **arguments)
        return self.settle()

    def places(self):
        """On the stage, as the page gets them."""
        shown = self.desk.state().shown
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
