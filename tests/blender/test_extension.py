"""The extension in Blender itself, against the poses that the stage shows."""

import http.server
import socket
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.messages import topics
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.extension import Blender
from tests.support.motion import Player

CLOSE = 1e-4  # metres


@pytest.fixture(scope="module")
def shared_blender(tmp_path_factory):
    with closing(Blender(tmp_path_factory.mktemp("blender"))) as blender:
        yield blender


@pytest.fixture
def blender(shared_blender):
    shared_blender.meanwhile = None
    shared_blender.new_scene()
    return shared_blender


@pytest.fixture
def editor(stepped, blender):
    """A studio, and an empty scene that knows its port."""
    editor = Editor(stepped, "studio:=true", "port:=0", "open_browser:=false")
    renderer = next(node for node in stepped.bus.nodes if node.NAME == "renderer")
    blender.meanwhile = lambda: stepped.run(0.02)
    blender.new_scene(int(renderer._studio.url.rpartition(":")[2]))
    return editor


def send(editor, blender):
    assert blender.operate("send") == "Sent Hero"
    editor.shows("Hero.glb")
    editor.settle()


def walk(editor):
    """Two seconds of it, as a strip."""
    editor.do("shot/add_strip", path=data_file("bvh/cmu_12_01_walk.bvh").as_posix())
    editor.do("shot/adjust_strip", last=2.0)
    editor.do("shot/open")
    editor.settle()


def reduced_walk(editor):
    """The frames of its keys."""
    walk(editor)
    assert editor.job("shot/reduce")["state"] == "done"
    editor.settle()
    return [key["frame"] for key in editor.project()["keys"]]


def error(editor, stage, paths, rest):
    """The farthest that a joint's bone is from where the stage has it, once the two are laid on
    each other at rest. `stage` is (frames, joints, 7)."""
    rig = editor.graph.latched(topics.RIG)()
    joints = [n for n, name in enumerate(rig.skeleton.names) if name in paths]
    names = [rig.skeleton.names[joint] for joint in joints]
    own, its = rig.skeleton.positions[joints], np.array([rest[name] for name in names])[:, :3, 3]
    rotation = Rotation.align_vectors(its - its.mean(axis=0), own - own.mean(axis=0))[0].as_matrix()
    wanted = (stage[:, joints, :3] - own.mean(axis=0)) @ rotation.T + its.mean(axis=0)
    shown = np.array([paths[name][:, :3, 3] for name in names]).transpose(1, 0, 2)
    moving = np.isin(joints, rig.skeleton.subtree(rig.roles["hips"]))
    assert moving.sum() > 5
    return np.linalg.norm(shown - wanted, axis=2)[:, moving].max()


def brought_back(editor, blender, what):
    """Its error."""
    rest, stage = blender.resting("Hero"), editor.sampled(24)
    message = blender.operate("bring_back", what=what)
    assert message.startswith("Made"), message
    return error(editor, stage, blender.paths("Hero", range(len(stage))), rest)


def action_of(blender, name="Hero"):
    return blender.curves(blender.value(f"bpy.data.objects['{name}'].animation_data.action.name"))


def test_a_cubic_export_is_imported_with_its_own_keys_and_curves(blender, tmp_path):
    output, given = tmp_path / "walk é.glb", ("--character", data_file("rigs/mixamo.glb"))
    report = run(
        *("keys", data_file("bvh/cmu_12_01_walk.bvh"), *given, "--end", 2, "--fps", 30),
        *("--curves", "cubic", "--only", "-o", output),
    )
    assert "Refused" not in blender.operate("import_gltf", filepath=output)
    name = blender.value("next(o.name for o in bpy.data.objects if o.type == 'ARMATURE')")
    frames, curves = np.arange(0, 60, 0.5), action_of(blender, name)
    wanted, paths = Player(output.read_bytes()).paths(frames / 30), blender.paths(name, frames)
    shown = {bone: one[:, [0, 2, 1], 3] * (1, 1, -1) for bone, one in paths.items() if bone}
    assert max(abs(shown[bone] - wanted[bone]).max() for bone in shown) < 1e-5
    keyed = [curve for curve in curves if len(curve["frames"]) > 1]
    assert {(*curve["frames"],) for curve in keyed} == {
        (*np.round(30 * np.array(report["key_times"])),)
    }
    assert {(*curve["kinds"], *curve["handles"]) for curve in keyed} == {("BEZIER", "FREE")}
    assert all(f'"{curve["group"]}"' in curve["path"] for curve in curves)
    assert len(curves) < 4 * len(shown)
    (tmp_path / "cut.glb").write_bytes(output.read_bytes()[:300])
    assert "cannot be read as glTF" in blender.operate("import_gltf", filepath=tmp_path / "cut.glb")


def test_keys_come_back_as_they_are_on_an_awkward_armature_and_overwrite_nothing(editor, blender):
    blender.load(data_file("rigs/mixamo.glb"))
    blender.make_awkward(False, [1, 1, 1])
    send(editor, blender)
    frames = reduced_walk(editor)
    gap = brought_back(editor, blender, "keys")
    curves = action_of(blender)
    assert gap < CLOSE
    moving = [curve for curve in curves if len(curve["frames"]) > 1]
    assert len(moving) > 60
    assert {(*curve["frames"],) for curve in moving} == {(*frames,)}
    assert {(*curve["kinds"], *curve["handles"]) for curve in moving} == {("BEZIER", "FREE")}

    first = blender.value("bpy.data.actions[0].name")
    blender.operate("bring_back", what="keys")
    assert blender.value("[a.users > 0 for a in bpy.data.actions]") == [True, True]
    assert blender.curves(first) == curves


@pytest.mark.parametrize("scale", [[0.5, 0.5, 0.5], [1.0, 0.8, 1.3]], ids=["even", "stretched"])
def test_any_rotation_mode_and_object_scale_plays_as_the_stage_does(editor, blender, scale):
    blender.load(data_file("rigs/kaykit_knight.glb"))
    blender.make_awkward(scale[0] == scale[1], scale)
    send(editor, blender)
    reduced_walk(editor)
    modes = blender.value("[b.rotation_mode for b in bpy.data.objects['Hero'].pose.bones]")
    gap = brought_back(editor, blender, "shot")
    assert gap < CLOSE
    assert blender.value("[b.rotation_mode for b in bpy.data.objects['Hero'].pose.bones]") == modes


def test_stepped_keys_stay_stepped_and_eased_ones_play_as_the_stage_does(editor, blender):
    blender.load(data_file("rigs/kaykit_knight.glb"))
    send(editor, blender)
    frames = reduced_walk(editor)
    editor.set("keyframe_recorder", mode="pose")
    editor.do("timeline/interpolate", frames=frames, kind="stepped")
    editor.settle()
    assert brought_back(editor, blender, "keys") < CLOSE
    moving = [curve for curve in action_of(blender) if len(curve["frames"]) > 1]
    assert {(*curve["kinds"], *curve["frames"]) for curve in moving} == {("CONSTANT", *frames)}
    editor.do("timeline/interpolate", frames=frames, kind="eased")
    editor.settle()
    assert brought_back(editor, blender, "keys") < CLOSE


def test_an_ik_target_goes_with_its_foot(editor, blender):
    blender.load(data_file("rigs/kenney_zombie.glb"))
    blender.add_leg_ik("calf_l", "foot_l")
    send(editor, blender)
    walk(editor)
    assert brought_back(editor, blender, "shot") < 0.001
    assert "last word on calf_l" in blender.value("part('interface').State.message")


def test_rigify_gets_keys_on_its_fk_and_ik_controls(editor, blender):
    deforming = blender.make_rigify()
    send(editor, blender)
    reduced_walk(editor)
    rest, stage = blender.posed("Hero"), editor.sampled(24)
    assert brought_back(editor, blender, "keys") < 0.002
    # Rigify places the middle of the neck itself.
    paths = blender.paths("Hero", range(len(stage)))
    del paths["DEF-spine.005"]
    assert error(editor, stage, paths, rest) < CLOSE
    groups = {curve["group"] for curve in action_of(blender)}
    assert groups >= {"torso", "thigh_fk.L", "hand_fk.R", "foot_ik.L", "thigh_ik_target.L", "head"}
    assert not any(group.startswith(("DEF", "ORG", "MCH")) for group in groups)
    blender.run(
        "for bag in part('actions').bags_of(bpy.data.actions[0]):\n"
        "    for curve in [c for c in bag.fcurves if 'IK_FK' in c.data_path]:\n"
        "        curve.keyframe_points[0].co.y = 0\n"
        "        curve.update()"
    )
    paths = blender.paths("Hero", range(len(stage)))
    assert error(editor, stage, {name: paths[name] for name in deforming}, rest) < 0.035
    # Its IK shortens a limb as it bends, which moves the knees and the elbows.
    others = [name for name in deforming if "shin" not in name and "forearm" not in name]
    assert error(editor, stage, {name: paths[name] for name in others}, rest) < 0.004


def test_an_action_goes_to_the_studio_as_a_take_and_comes_back_the_same(editor, blender):
    blender.load(data_file("rigs/readyplayerme.glb"))
    send(editor, blender)
    assert "has no Action" in blender.operate("send_action")
    blender.run(
        "hero, face = bpy.data.objects['Hero'], bpy.data.objects['Wolf3D_Head'].data.shape_keys\n"
        "for frame, amount in ((0, 0.0), (7, 0.8), (20, 0.3)):\n"
        "    for bone in [b for b in hero.pose.bones if 'Eye' not in b.name]:\n"
        "        bone.rotation_quaternion = Euler((amount / 3, amount / 5, 0)).to_quaternion()\n"
        "        bone.keyframe_insert('rotation_quaternion', frame=frame)\n"
        "    face.key_blocks['mouthSmileLeft'].value = amount\n"
        "    face.key_blocks['mouthSmileLeft'].keyframe_insert('value', frame=frame)"
    )
    before = blender.paths("Hero", range(21))
    assert blender.operate("send_action") == "Sent HeroAction"
    editor.settle()
    assert editor.names() == [strip["name"] for strip in editor.strips()] == ["HeroAction"]
    assert blender.operate("bring_back", what="take").startswith("Made HeroAction.001")
    after = blender.paths("Hero", range(21))
    assert max(abs(after[bone] - before[bone])[:, :3, 3].max() for bone in before) < CLOSE
    blender.paths("Hero", [7])
    assert blender.value("face.animation_data.action.name") == "HeroAction Wolf3D_Head"
    assert blender.value("face.key_blocks['mouthSmileLeft'].value") == pytest.approx(0.8, abs=0.003)


def test_a_whole_shot_keeps_its_actors_its_prop_and_its_camera_as_they_stand(editor, blender):
    blender.load(data_file("rigs/kaykit_knight.glb"))
    send(editor, blender)
    walk(editor)
    blender.load(data_file("rigs/kenney_zombie.glb"), "Other")
    assert blender.operate("send", add=True) == "Sent Other"
    editor.do("shot/place", actor="Other", x=1, y=2, heading=1)
    blender.run("bpy.ops.mesh.primitive_cube_add(size=0.4, location=(5, 6, 7), rotation=(1, 2, 3))")
    assert blender.operate("send") == "Sent Cube"
    editor.do("shot/place", actor="Cube", x=-1, y=0.5, z=1, heading=0.5)
    editor.do("shot/add_actor", kind="camera", name="Eye", x=4, y=0, z=1, heading=np.pi)
    editor.do("shot/add_actor", name="Absent")
    assert "no object for Absent" in blender.operate("bring_back", what="shot")
    hero, other, cube, eye = (blender.paths(n, [10]) for n in ("Hero", "Other", "Cube", "Eye"))
    # The knight faces Blender's -y, which is the stage's x.
    assert cube[""][0, :3, 3] == pytest.approx((0.5, 1, 1), abs=0.02)
    assert Rotation.from_matrix(cube[""][0, :3, :3]).as_rotvec() == pytest.approx(
        (0, 0, 0.5), abs=1e-4
    )
    assert other["thigh_l"][0, :2, 3] == pytest.approx((2, -1), abs=0.3)
    assert (eye[""][0] - cube[""][0])[:3, 3] == pytest.approx((-0.5, -5, 0), abs=CLOSE)
    assert -eye[""][0, :3, 2] == pytest.approx((0, 1, 0), abs=1e-4)
    assert blender.value("bpy.data.objects['Eye'].data.angle_y") == pytest.approx(0.6, abs=1e-3)
    assert hero[""][0] == pytest.approx(np.eye(4), abs=1e-5)


def test_the_live_link_follows_the_stage_and_leaves_the_pose_that_it_found(editor, blender):
    blender.load(data_file("rigs/readyplayerme.glb"))
    blender.make_awkward(True, [1, 1, 1])
    send(editor, blender)
    rest = blender.posed("Hero")
    walk(editor)
    blender.operate("live")
    for seconds in (0.5, 1.25):
        stage = editor.seen(seconds)["Hero"].joints[None]

        def has_followed(stage=stage):
            assert blender.follow() == [True, ""]
            now = {name: np.array([one]) for name, one in blender.posed("Hero").items()}
            return error(editor, stage, now, rest) < CLOSE

        editor.until(has_followed)
    smile = "bpy.data.objects['Wolf3D_Head'].data.shape_keys.key_blocks['mouthSmileLeft'].value"
    editor.do("stop")
    face = FaceFrame(0, "test", {"mouthSmileLeft": 0.8})
    editor.graph.repeat(
        lambda: editor.graph.send(topics.FACE, replace(face, stamp=editor.graph.node.now())),
        lambda: blender.follow() and blender.value(smile) > 0.7,
    )
    editor.load("kaykit_knight.glb")
    editor.until(lambda: blender.follow() == [False, "The studio has another character now"])
    assert (blender.posed("Hero"), blender.value(smile)) == (rest, 0)
    blender.operate("live")
    editor.until(lambda: "Hero is not kaykit_knight.glb" in blender.follow()[1])


def test_bringing_back_is_one_step_of_undo(editor, blender):
    blender.load(data_file("rigs/kenney_zombie.glb"))
    send(editor, blender)
    walk(editor)
    editor.do("shot/add_actor", kind="camera", name="Eye")
    counts = "len(bpy.data.actions), len(bpy.data.cameras), bpy.context.scene.frame_end"
    blender.run("bpy.context.scene.frame_end = 10; bpy.ops.ed.undo_push()")
    blender.run("bpy.ops.hand_puppet.bring_back('EXEC_DEFAULT', True, what='shot')")
    assert blender.value(counts) == [3, 1, 48]
    blender.run("bpy.ops.ed.undo()")
    assert blender.value(counts) == [0, 0, 10]


def test_a_studio_that_is_absent_busy_or_another_program_gets_a_message(editor, blender):
    blender.load(data_file("rigs/kenney_zombie.glb"))
    assert "no takes yet" in blender.operate("bring_back", what="take")
    assert "no keys yet" in blender.operate("bring_back", what="keys")
    editor.do("record")
    assert "being recorded" in blender.operate("bring_back", what="shot")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        blender.run(f"bpy.context.scene.hand_puppet.port = {unused.getsockname()[1]}")
        blender.run("part('studio')._GREETING = 0.2")
        assert "is busy" in blender.operate("send")
        blender.run("part('studio')._GREETING = 30")
    assert "No studio is on port" in blender.operate("send")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        blender.run(f"bpy.context.scene.hand_puppet.port = {other.server_port}")
        assert "another version" in blender.operate("send")
    assert blender.value("len(bpy.data.actions)") == 0
