"""Every rig performs, walks and is posed, as the skinned mesh of its export shows."""

from functools import cache

import numpy as np
import pytest

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.pipeline.timelines import export_timeline
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.timeline import Timeline
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.gallery import GALLERY, Mesh, rig_file
from tests.support.motion import validator_errors
from tests.support.skinning import Skinner

WALK = "bvh/cmu_12_01_walk.bvh"
TEAR = 0.03  # of its height
# A leg with no knee goes up into the body instead.
LOOSEST = {"one_bone_limbs": 0.12}
# Its shield hangs below its feet, and props are not kept above the floor.
DEEPEST = {"rigs/kaykit_knight.glb": 0.12}


def mesh_of(path):
    return Mesh(Skinner(path.read_bytes()))


@cache
def walked(name):
    output = rig_file("unreal").with_name(f"walk{GALLERY.index(name)}.glb")
    words = ("--character", rig_file(name), "--fps", 15, "--only", "-o", output)
    assert run("retarget", data_file(WALK), *words)["foot_slide_after_mm"] < 5
    return output


def drag(editor, role, by):
    rig = editor.body.rig
    start = editor.body.placed(editor.local_pose())[rig.roles[role], :3]
    for event, fraction in ((Event.DOWN, 0), (Event.MOVE, 0.5), (Event.MOVE, 1), (Event.UP, 1)):
        place = tuple(start + fraction * rig.leg_length * np.array(by))
        editor.hear(Grab(0, "mouse", event, role, place, (0.0, 0.0, 0.0, 1.0), None, ""))
        editor.solve()


@pytest.mark.parametrize("name", GALLERY)
def test_it_performs_walks_and_is_posed_in_one_piece(name, tmp_path):
    floor, tear = -DEEPEST.get(name, 0.02), LOOSEST.get(name, TEAR)
    walk = mesh_of(walked(name))
    assert walk.tear() < tear
    assert walk.travel().min() > max(0.5, 0.7 * walk.travel().max())
    assert floor < walk.lowest().min() <= walk.lowest().max() < 0.01
    assert walk.lean() < 6

    hands = data_file("leap/two_hands_flapping.json")
    run("perform", hands, "--character", rig_file(name), "-o", tmp_path / "take.glb")
    take = mesh_of(tmp_path / "take.glb")
    assert take.tear() < tear
    assert floor < take.lowest().min() <= take.lowest().max() < 0.01
    assert np.ptp(take.frames, axis=0).max() > 0.05

    character = load_character(str(rig_file(name)))
    rig = character.rig
    editor = KeyEditor(Body(rig, character.skin), Timeline.new(rig), lambda *edit: None)
    editor.seek(24)
    drag(editor, "hips", (0, 0, -0.2))
    drag(editor, "leftHand", (0.3, -0.2, 0.3))
    export_timeline(character, editor.timeline, tmp_path / "posed.glb")
    posed = mesh_of(tmp_path / "posed.glb")
    moves, heights = posed.frames[-1] - posed.rest, posed.rest[:, 1]
    assert posed.tear() < tear
    leg = rig.leg_length / np.ptp(character.skin.points[:, 2])
    assert np.median(moves[heights > 0.9, 1]) == pytest.approx(-0.2 * leg, rel=0.25)
    assert np.median(np.linalg.norm(moves[heights < 0.01], axis=1)) < 0.02
    lefts = np.array(rig.mesh.placement)[1, :3] @ posed.rest.T
    rises = [moves[side >= side.max() - 0.02, 1].mean() for side in (lefts, -lefts)]
    assert rises[0] > rises[1] + 0.1 * leg


@pytest.mark.parametrize("name", ["feet_on_root", "posed_hips_top_joint", "two_armatures"])
def test_the_zombie_walks_the_same_however_it_is_rigged(name):
    plain, odd = (
        mesh_of(walked(one)) for one in ("rigs/kenney_zombie.glb", f"reported/{name}.glb")
    )
    copies = odd.frames.shape[1] // plain.frames.shape[1]
    assert copies == 1 + (name == "two_armatures")
    assert abs(odd.frames - np.tile(plain.frames, (1, copies, 1))).max() < 5e-4


@pytest.mark.parametrize("name", ["reported/rigify_all_bones.glb", "stretched_armature", "daz"])
def test_the_validator_accepts_a_bound_rig(name):
    assert validator_errors(walked(name).read_bytes()) == []


def test_the_measures_see_a_part_that_is_left_behind():
    skinner = Skinner(walked("reported/feet_on_root.glb").read_bytes())
    foot = [node["name"] for node in skinner.tree["nodes"]].index("foot_l")
    del skinner.tracks[foot, "translation"]
    mesh = Mesh(skinner)
    assert mesh.tear() > 10 * TEAR
    assert mesh.travel().min() < 0.2
