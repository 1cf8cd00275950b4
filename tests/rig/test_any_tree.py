"""However a rig is hung, named or mapped, it is bound whole or refused in plain words."""

import numpy as np
import pytest
from msgspec import json

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.rig.description import Description, describe, rig_of
from hand_puppet_nodes.rig.roles import ROLES
from tests.support.families import FAMILIES, bones_of, family_gltf
from tests.support.motion import animated_glb
from tests.support.skinning import Skinner


def scrambled(seed):
    """A family's rig with some bones hung from others in their own place, and some unnamed."""
    random = np.random.default_rng(seed)
    family = random.choice([*FAMILIES])
    gltf, bones = family_gltf(family), [*bones_of(family).values()]
    nodes = gltf.tree["nodes"][: len(bones)]
    for bone in random.integers(1, len(bones), random.integers(0, 4)).tolist():
        parent = int(random.integers(0, bone) * random.integers(0, 2))
        for node in nodes:
            node["children"] = [child for child in node.get("children", []) if child != bone]
        nodes[parent]["children"].append(bone)
        nodes[bone]["translation"] = (bones[bone][1] - bones[parent][1]).tolist()
    for node in nodes:
        if not node.get("children"):
            node.pop("children", None)
        if random.random() < (0, 0.3, 1)[seed % 3]:
            del node["name"]
    roles = random.choice(ROLES[:26], random.integers(0, 3) * (seed % 2), replace=False)
    joints = random.integers(0, len(bones), len(roles)).tolist()
    names = [nodes[joint].get("name", f"joint_{joint}") for joint in joints]
    return gltf, ", ".join(f"{role}: {name}" for role, name in zip(roles, names, strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_all_of_its_mesh_goes_where_its_hips_go(seed, tmp_path):
    gltf, role_map = scrambled(seed)
    (tmp_path / "rig.glb").write_bytes(gltf.to_glb())
    try:
        character, refusal = load_character(str(tmp_path / "rig.glb"), role_map), ""
    except PuppetError as error:
        character, refusal = None, str(error)
    if character is None:
        assert role_map
        assert "role map" in refusal
        return
    rig = rig_of(json.decode(json.encode(describe(character.rig)), type=Description))
    rotations = [joint.rotation for joint in describe(rig).joints]
    joints = np.stack([np.hstack([rig.skeleton.positions, rotations])] * 2)
    joints[1, rig.skeleton.subtree(rig.roles["hips"]), 2] += 1
    skinner = Skinner(animated_glb(character, RigClip(np.array([0.0, 1.0]), joints), "Up"))
    before, after = skinner.vertices([0.0, 1.0])
    assert abs(after - before - (0, 1, 0)).max() < 1e-4
    assert abs(before - skinner.at_rest()).max() < 1e-4
