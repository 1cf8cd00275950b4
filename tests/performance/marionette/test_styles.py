import json

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.marionette.walking.ground import ground_of
from hand_puppet_nodes.pipeline.styles import settled_style
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.performance.marionette.strides import measures, retargeted
from tests.performance.marionette.test_walking import require_sound
from tests.support.commands import paths_in, run
from tests.support.data import character, data_file
from tests.support.hands import RATE, leap_frame
from tests.support.walks import course, going, measured, steered

KNIGHT = "kaykit_knight.glb"
KEPT = ("step width", "pelvis rise", "pelvis yaw", "chest yaw", "arm swing", "elbow bend")


@pytest.mark.filterwarnings("ignore:invalid value")  # the knight's hips do not turn at all
@pytest.mark.parametrize(
    ("file", "clip", "name"),
    [
        ("bvh/cmu_12_01_walk.bvh", "", "mannequin"),
        ("bvh/bandai_run.bvh", "", "mannequin"),
        (f"rigs/{KNIGHT}", "Walking_B", KNIGHT),
        (f"rigs/{KNIGHT}", "Running_B", KNIGHT),
    ],
)
def test_at_its_clips_speed_a_style_has_that_clips_measures(file, clip, name):
    hero, style = character(name), settled_style(f"{data_file(file)}#{clip}")
    stride, theirs = json.loads(style), retargeted(file, hero, clip)
    wanted = measures(hero.rig, theirs.times, theirs.joints)
    speed = (
        wanted["speed"] if not clip else stride["step"] / stride["seconds"] * hero.rig.leg_length
    )
    found = measured(going(hero.rig, speed, 8, style=style), 5)
    for measure in KEPT:
        assert found[measure] == pytest.approx(wanted[measure], rel=0.2, abs=1), measure


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (f"rigs/{KNIGHT}#Idle", "Idle: has no steps in it: its feet do not take turns"),
        (f"rigs/{KNIGHT}#Walking_Backwards", "goes backwards or sideways"),
        ("bvh/pirouette_daz.bvh", "has no steps in it"),
        ("rigs/fox.glb", "learnt from a humanoid"),
    ],
)
def test_a_clip_that_is_no_gait_is_refused_with_the_reason(given, reason):
    file, mark, clip = given.partition("#")
    with pytest.raises(PuppetError, match=reason):
        settled_style(f"{data_file(file)}{mark}{clip}")


@pytest.mark.parametrize(
    ("given", "reason"), [("prowd", "one of neutral, proud"), ('{"version": 2}', "cannot be read")]
)
def test_what_is_neither_a_preset_nor_a_clip_is_refused(given, reason):
    with pytest.raises(PuppetError, match=reason):
        Tuning().choosing({"style": given})


@pytest.mark.parametrize(
    ("settings", "measure", "low", "high"),
    [
        ({"style": "Proud"}, "lean", -12, -4),
        ({"style": "tired"}, "arm swing", 5, 15),
        ({"style": "sneaking"}, "least knee bend", 35, 70),
        ({"style": "cartoon"}, "pelvis rise", 90, 130),
        ({"stride": -1}, "step", 0.5, 0.65),
        ({"bounce": -1}, "pelvis rise", 0, 15),
        ({"lean": 1}, "lean", 15, 25),
        ({"swing": 1}, "arm swing", 45, 65),
        ({"stance": 1}, "step width", 250, 350),
    ],
    ids=str,
)
def test_a_preset_or_a_slider_blends_in_while_it_walks(mannequin, settings, measure, low, high):
    script = going(mannequin, 1, 1.5)
    script.performer.balance.configure(Tuning().choosing(settings).balance)
    assert low < measured(script.wait(4.5), 2.8)[measure] < high
    assert abs(np.diff(script.poses, 2, axis=0)[..., :3]).max() * RATE**2 < 250
    require_sound("mannequin", script.poses, 800)


@pytest.mark.parametrize("job", ["bounce", "style"])
def test_the_other_hand_works_the_sliders(mannequin, job):
    script = going(mannequin, 1, 0.5, other_hand=job).enter("left").wait(0.3)
    found = measured(script.move("left", 0.3, 4, offset=(0, 0, 0.08)), 2.8)
    assert found["pelvis rise"] > 80
    assert script.at("leftHand")[2] < 1


def test_a_bag_keeps_its_style_and_its_ground(stepped, tmp_path, mannequin):
    clip = tmp_path / "walk.bvh"
    clip.write_bytes(data_file("bvh/cmu_12_01_walk.bvh").read_bytes())
    poses = stepped.launch("record:=bag", "scheme:=walk", f"style:={clip}").collect(topics.POSE)
    clip.unlink()
    stepped.send(topics.GROUND, ground_of(course()))
    stepped.run(0.5)
    frames = steered(mannequin).wait(0.9).move("right", 0.2, 3, offset=(0.08, 0, 0)).frames
    stepped.perform(frames[:-50])
    assert "no style" in stepped.ask("balance_controller/use_style", style=str(clip)).message
    assert stepped.do("balance_controller/use_style", style="tired") == "The style is tired"
    stamp = stepped.perform(frames[-50:])[-1]
    live = next(pose.joints for pose in poses if pose.stamp == stamp)
    assert live[mannequin.pair("Foot"), 2].min() > 0.6

    replayed = stepped.launch("bag:=bag", "namespace:=again", name="replay").collect(topics.POSE)
    stepped.until(lambda: replayed and replayed[-1].stamp == stamp)
    assert replayed[-1].joints == pytest.approx(live, abs=1e-4)
    assert run("bag", "check", tmp_path / "bag")["frames_compared"] >= len(frames)


def test_perform_takes_a_style_and_a_set(tmp_path, mannequin):
    frames = steered(mannequin).wait(0.9).move("right", 0.2, 3, offset=(0.08, 0, 0)).frames
    (hands := tmp_path / "hands.json").write_text(json.dumps([*map(leap_frame, frames)]))
    corners = [f"v {y} {z} {x}" for x, y, z in course().reshape(-1, 3)]
    faces = [f"f {at + 1} {at + 2} {at + 3}" for at in range(0, len(corners), 3)]
    (stairs := tmp_path / "stairs.obj").write_text("\n".join(corners + faces))
    options = "--scheme", "walk", "--style", "tired", "--set", stairs
    run("perform", hands, *options, "-o", out := tmp_path / "out.glb")
    paths = paths_in(out)
    assert paths["leftFoot"][-1, 1] > 0.6
    assert paths["head"][100, 2] > paths["hips"][100, 2] + 0.06
