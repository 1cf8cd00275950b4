"""The live puppet walks on the shot's set."""

import numpy as np
import pytest

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.editor import Editor
from tests.support.props import block, saved
from tests.support.walks import going

HEIGHT = 0.15


@pytest.fixture
def editor(stepped, tmp_path):
    editor = Editor(stepped, "scheme:=walk", f"project:={tmp_path / 'set.puppet'}")
    editor.grounds = stepped.collect(topics.GROUND)
    return editor


def add(editor, tmp_path, name, size, **place):
    path = saved(block(size, name), tmp_path / f"{name}.glb")
    editor.do("shot/add_actor", path=path, **place)
    editor.do("shot/select", actor="mannequin")


def await_extent(editor, low, high):
    def is_there():
        corners = editor.grounds[-1].triangles.reshape(-1, 3)
        return len(corners) and np.allclose(
            [corners.min(0), corners.max(0)], [low, high], atol=1e-5
        )

    editor.until(lambda: editor.grounds and is_there())


def test_the_ground_is_the_still_props_as_the_lead_has_them(editor, tmp_path):
    add(editor, tmp_path, "cup", (0.08, 0.1, 0.08))
    editor.settle()
    assert not editor.grounds
    add(editor, tmp_path, "dais", (2, HEIGHT, 4), x=3)
    await_extent(editor, (1, -1, 0), (5, 1, HEIGHT))
    editor.do("shot/place", actor="dais", scale=2)
    editor.do("shot/place", actor="mannequin", x=1, heading=np.pi / 2)
    await_extent(editor, (-2, -6, 0), (2, 2, 2 * HEIGHT))
    editor.do("shot/hold", actor="mannequin", prop="dais")
    editor.until(lambda: not len(editor.grounds[-1].triangles))
    editor.do("undo")
    await_extent(editor, (-2, -6, 0), (2, 2, 2 * HEIGHT))


def test_a_take_climbs_the_set_and_solves_again_without_it(editor, tmp_path, mannequin):
    add(editor, tmp_path, "dais", (4, HEIGHT, 8), x=5)
    editor.set("hand_identifier", settle_time=0.1)
    editor.do("record")
    editor.reach("recording")
    editor.graph.perform(going(mannequin, 1.0, 3).frames)
    editor.do("stop")
    editor.do("shot/delete_actor", actor="dais")
    for take in ("1", "2"):
        assert editor.job("solve", take=take)["state"] == "done"
    store = Store(tmp_path / "set.puppet")
    editor.until(lambda: len(store.takes()) == 3)
    live, *again = ({p.stamp: p.joints for p in store.read(t.id, POSES)} for t in store.takes())
    hips = np.array([*live.values()])[:, editor.joint("hips"), :3]
    assert hips[-1, 0] > 2
    assert hips[-1, 2] - hips[0, 2] == pytest.approx(HEIGHT, abs=0.06)
    for solved in again:
        assert len(common := live.keys() & solved.keys()) > 300
        assert max(abs(live[stamp] - solved[stamp]).max() for stamp in common) < 1e-5
