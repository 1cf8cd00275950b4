"""Recording real performances, and solving them again."""

import json

import numpy as np
import pytest

from hand_puppet_nodes.editor import recorder
from hand_puppet_nodes.editor.recorder import RecorderSettings
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.takes import solve_take
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.data import character, data_file, recording
from tests.support.graph import handpuppet
from tests.support.hands import Script
from tests.support.motion import Player, validator_errors
from tests.support.takes import Session, farthest

NOTHING = [HandFrame(step * 10**7, "") for step in range(200)]


@pytest.fixture
def session(tmp_path, mannequin):
    sessions = []

    def start(rig=mannequin, **settings):
        sessions.append(Session(tmp_path / "shot.puppet", rig, **settings))
        return sessions[-1]

    yield start
    for one in sessions:
        one.project.saver.stop()


@pytest.fixture(scope="module")
def sway(mannequin):
    return (
        Script(mannequin)
        .enter("right")
        .wait(1.5)
        .move("right", 1, 0.5, offset=(0, 0.1, -0.05))
        .frames
    )


def solved(session, take, name="mannequin", **settings):
    session.project.saver.save_now()
    arguments = (character(name), Tuning().choosing(settings), lambda _: None)
    return session.stored(
        solve_take(session.project.store, take, session.project.new_take_id(), *arguments)
    )


@pytest.mark.parametrize("name", ["two_hands_enter_leave.json", "v1_two_hands_unlabelled.json"])
def test_a_take_begun_in_mid_performance_solves_again_exactly(session, name):
    live, frames = session(count_in=1.5), recording(name)
    live.perform(frames[:300])
    live.recorder.record()
    asked = live.stamp
    live.perform(frames[300:550])
    live.change("puppet_mapper", body_scale=4.0, view="back")
    live.perform(frames[550:])
    take = live.stop()
    poses = live.stored(take)
    assert (take.start - asked) / 1e9 == pytest.approx(1.5, abs=0.02)
    assert (min(poses), max(poses)) == (take.start, live.stamp)
    assert farthest(poses, live.poses) == 0
    assert farthest(poses, solved(live, take)) < 1e-6
    for other in ({"filter": "moving_average"}, {"left_handed": True}):
        assert farthest(poses, solved(live, take, **other)) > 0.002
    knight = solved(live, take, "kaykit_knight.glb")
    assert knight.keys() == poses.keys()
    assert len(knight[take.start]) == len(character("kaykit_knight.glb").rig.skeleton.names)


def test_without_from_mark_the_show_is_not_interrupted(session, sway):
    live = session(count_in=0, from_mark=False)
    live.perform(sway)
    before = live.poses[live.stamp]
    live.recorder.record()
    live.perform(sway[-50:])
    assert abs(np.array([*live.stored(live.stop()).values()]) - before).max() < 0.02


def test_with_no_count_in_the_hands_work_from_the_first_frame(session, mannequin):
    script = Script(mannequin).enter("right").wait(1.5)
    settled = len(script.frames)
    frames = script.wait(0.3).move("right", 0.3, 0.2, offset=(0, 0, -0.06)).frames
    live = session(count_in=0)
    live.perform(frames[:settled])
    live.recorder.record()
    live.perform(frames[settled:])
    poses = live.stored(take := live.stop())
    assert take.duration < 0.7
    assert np.ptp([joints[mannequin.roles["hips"], 2] for joints in poses.values()]) > 0.08
    assert farthest(poses, solved(live, take)) < 1e-6


def test_hands_free_starts_when_it_is_switched_on_after_a_manual_take(session, sway):
    live = session(count_in=0)
    live.recorder.record()
    live.perform(sway)
    live.stop()
    live.recorder.configure(RecorderSettings(automatic=True))
    live.perform(sway)
    assert live.recorder.attempt.take


def test_takes_start_and_stop_as_hands_enter_and_leave(session, sway):
    live = session(automatic=True)
    for frames in (NOTHING, sway[:40], NOTHING, sway, NOTHING[:50], sway, NOTHING, sway):
        live.perform(frames)
    (take,) = live.takes  # a ghost makes none, and a short exit does not end one
    assert take.duration == pytest.approx(3 - 1.2 + 0.5 + 3 + 1, abs=0.05)
    assert farthest(live.stored(take), solved(live, take)) < 1e-6
    assert live.stop().duration == pytest.approx(1.8, abs=0.05)
    live.perform(sway)
    assert live.recorder.attempt is None
    live.perform(NOTHING)
    live.perform(sway)
    assert live.recorder.attempt.take


def test_the_count_in_outlasts_a_jump_of_the_clock(session, sway):
    live = session(count_in=4)
    live.perform(NOTHING)
    live.recorder.record()
    live.perform(NOTHING)
    live.perform(sway, gap=-(10**12))
    take = live.stop()
    assert take.duration == pytest.approx(1, abs=0.03)
    assert farthest(live.stored(take), solved(live, take)) < 1e-6


def test_a_cancelled_count_in_leaves_nothing(session, sway):
    live = session(count_in=5)
    live.perform(NOTHING)
    live.recorder.record()
    live.perform(sway)
    assert live.stop() is None
    live.project.close()
    assert live.project.store.query("SELECT * FROM chunks") == []


@pytest.mark.parametrize("event", ["loop", "leap", "character", "limit"])
def test_recording_goes_on_in_a_new_take(session, sway, monkeypatch, event):
    monkeypatch.setattr(recorder, "LONGEST", 2_800_000_000 if event == "limit" else 10**12)
    live = session(count_in=0)
    live.perform(NOTHING)
    live.recorder.record()
    live.perform(sway)
    if event == "character":
        live.recorder.hear_rig(rig := character("mixamo.glb").rig)
        joints = np.eye(len(rig.skeleton.names), 7)
        live.performer.solver.step = lambda goals: RigPose(goals.stamp, rig.id, joints)
    live.perform(sway[:200], gap={"loop": -3 * 10**9, "leap": 10**15}.get(event, 10**7))
    live.stop()
    assert [take.duration for take in live.takes] == pytest.approx([2.8, 2.0], abs=0.05)


def test_a_trimmed_take_exports_and_performs_from_the_project_alone(session, tmp_path):
    hero = tmp_path / "hero.glb"
    hero.write_bytes(data_file("rigs/mixamo.glb").read_bytes())
    live = session(rig := load_character(str(hero)).rig, count_in=1)
    live.perform(NOTHING)
    live.recorder.record()
    live.perform(recording("two_hands_enter_leave.json"))
    take = live.stop()
    live.edit(trim=(4.0, 9.0), name="=Wave, <b>hello</b>")
    live.project.close()
    hero.unlink()

    project, first = tmp_path / "shot.puppet", take.start + 4 * 10**9
    stamps = [stamp for stamp in live.poses if first <= stamp <= first + 5 * 10**9]
    expected = np.array([live.poses[stamp][:, :3] for stamp in stamps])
    for command in ("export", "perform"):
        out = tmp_path / f"{command}.glb"
        result = handpuppet(command, project, "--take", "=wave, <b>HELLO</b>", "-o", out, "--json")
        assert json.loads(result.stdout)["character"] == "hero.glb"
        player = Player(out.read_bytes())
        world = player.matrices(player.times)
        played = np.array([rig.mesh.placement @ world[node][:, :, 3].T for node in rig.mesh.nodes])
        assert abs(played[:, :3].transpose(2, 0, 1) - expected).max() < 1e-4
    assert np.ptp(expected, axis=0).max() > 0.1
    assert validator_errors(out.read_bytes()) == []
    listed = json.loads(handpuppet("inspect", project, "--json").stdout)["takes"]
    assert listed["1"]["trim"] == [4, 9]
    assert (
        "no take '7'; there are 1 (=Wave"
        in handpuppet("export", project, "--take", 7, "-o", hero).stderr
    )
