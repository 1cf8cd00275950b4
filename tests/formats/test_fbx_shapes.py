"""An FBX's blend shapes, more than four weights on a vertex, and stretched skins."""

from types import SimpleNamespace

import numpy as np
import pytest

from hand_puppet_nodes.formats.fbx import from_morphs
from hand_puppet_nodes.formats.gltf import read_gltf
from tests.support.blender import blender_imports
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.gallery import SCALED, rig_file
from tests.support.motion import validator_errors
from tests.support.skinning import Skinner

TIMES = [0.0, 0.25, 0.5, 1.0]


def test_a_keyed_shape_and_six_weights_come_through_as_blender_has_them(tmp_path):
    source = data_file("reported/shape_and_six_weights.fbx")
    glb, fbx, again = (tmp_path / name for name in ("box.glb", "box.fbx", "again.glb"))
    for given, made in ((source, glb), (source, fbx), (fbx, again)):
        run("convert", given, "-o", made)
    for path in (glb, again):
        assert validator_errors(path.read_bytes()) == []
        gltf = read_gltf(path)
        (primitive,) = gltf.tree["meshes"][0]["primitives"]
        weights = np.hstack([gltf.read(primitive["attributes"][f"WEIGHTS_{n}"]) for n in (0, 1)])
        assert set(np.count_nonzero(weights, axis=1)) == {6}
        assert gltf.target_names(0) == ["Smile"]
        first, last = Skinner(path.read_bytes()).vertices([0.0, 1.0]).mean(axis=1)
        assert np.linalg.norm(last - first) == pytest.approx(0.26, abs=0.005)
    theirs, *ours = blender_imports(dict.fromkeys((source, glb, fbx), TIMES)).values()
    assert np.ptp(theirs.shapes["Smile"]) == pytest.approx(1)
    for seen in ours:
        assert seen.shapes["Smile"] == pytest.approx(theirs.shapes["Smile"], abs=0.01)
        assert np.ptp(seen.bounds, axis=1) == pytest.approx(np.ptp(theirs.bounds, axis=1), abs=1e-3)
        # Blender ties the original's bones to their parents, and so leaves its box where it is.
        assert seen.bounds[-1, 1] - seen.bounds[0, 1] == pytest.approx((0.26, 0, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("weight", "weights"),
    [(0, (0, 0)), (0.2, (0.5, 0)), (0.7, (0.5, 0.5)), (1, (0, 1)), (-0.2, (-0.5, 0))],
)
def test_a_channel_fades_through_its_in_between_shape(weight, weights):
    keys = [SimpleNamespace(shape=None, target_weight=at) for at in (0.4, 1.0)]
    channel = SimpleNamespace(name="Blink", weight=weight, keyframes=keys)
    mesh = SimpleNamespace(num_vertices=3, blend_deformers=[SimpleNamespace(channels=[channel])])
    morphs = from_morphs.Morphs(mesh)
    assert morphs.names == ["Blink_1", "Blink"]
    assert morphs.rest() == pytest.approx(weights)


def test_a_stretched_character_has_its_shape_in_an_fbx(tmp_path):
    expected = {}
    for name in SCALED:
        glb, fbx = tmp_path / f"{name}.glb", tmp_path / f"{name}.fbx"
        (gltf := read_gltf(rig_file(name))).tree.pop("animations", None)  # slow to import
        rig = saved(tmp_path / "rig.glb", gltf.to_glb())
        words = data_file("bvh/bandai_run.bvh"), "--character", rig, "--fps", 24
        for path in (glb, fbx):
            run("retarget", *words, "-o", path)
        skinner = Skinner(glb.read_bytes())
        for prop in (node for node in skinner.tree["nodes"] if "skin" not in node):
            prop.pop("mesh", None)
        points = skinner.vertices(TIMES[:3], most=10**6)
        expected[fbx] = np.stack([points.min(axis=1), points.max(axis=1)], axis=1)
    for path, seen in blender_imports(dict.fromkeys(expected, TIMES[:3])).items():
        assert abs(seen.bounds - expected[path]).max() < 0.005, path.name
