"""A project with layers, a deformation and audio, and with damage."""

import shutil

import numpy as np
import pytest

from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.pipeline.layers import stack_clip
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.meshes import keep_mesh, mesh_path
from hand_puppet_nodes.takes.soundtrack import Soundtrack, stored_sound
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.takes.verbs import OpenAudio
from tests.support.commands import saved
from tests.support.layers import Booth
from tests.support.shots import beeps, gliding

MESH, SOUND = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", beeps(0.1, [0])


@pytest.fixture
def path(tmp_path, mannequin):
    booth = Booth(tmp_path / "shot.puppet", mannequin)
    booth.put_under(gliding(mannequin, 0.1, 1.0))
    project = booth.project
    project.set_deformation("", Deformation(keep_mesh("sail", ".obj", MESH)))
    sound = Soundtrack(project, Workshop(project, str), print)
    sound.open(OpenAudio(path=str(saved(tmp_path / "a.wav", SOUND))))
    sound.close()
    booth.close()
    project.close()
    return project.store.path


def use(path):
    """As a launch does. Returns what it was told, and the id of its next take."""
    shutil.rmtree(path.parent / "xdg_cache_home", ignore_errors=True)
    project, told = Project(path), []
    sound = Soundtrack(project, Workshop(project, str), told.append)
    try:
        assert np.isfinite(stack_clip(project.store, project.stack, id)[1].joints).all()
    except PuppetError as error:
        told.append(str(error))
    try:
        assert mesh_path(project.deformation.mesh, str(path)).read_bytes() == MESH
    except PuppetError as error:
        told.append(str(error))
    assert 0 <= sound.audio.volume <= 2
    project.close()
    return told, sound.audio, project.new_id()


def bulk(path):
    columns = ("data FROM chunks", "glb FROM characters", "file FROM meshes", "data FROM audio")
    return [Store(path).query(f"SELECT CAST({c.replace(' ', ' AS BLOB) ', 1)}") for c in columns]


@pytest.mark.parametrize(
    "changes",
    [
        {
            "catalogue SET json = json_set(json, '$.stack.layers[0].id', 77)": "poses are damaged",
            "meshes SET file = 'v 0 0 0'": "copy of sail is damaged",
            "audio SET data = '{\"volume\": 1e30}' WHERE part = 'track'": "settings are damaged",
        },
        {"catalogue SET json = json_set(json, '$.stack.rig', 7, '$.next_id', 1)": "not stored"},
    ],
)
def test_nothing_is_lost_to_damage_elsewhere(path, changes):
    for change in changes:
        Store(path).query(f"UPDATE {change}")
    before = bulk(path)
    told, audio, next_id = use(path)
    assert all(words in " ".join(told) for words in changes.values())
    assert bulk(path) == before
    assert audio.name
    assert stored_sound(Store(path)) == SOUND
    assert next_id > Store(path).catalogue().stack.layers[0].id
