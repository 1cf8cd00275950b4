"""The open clip with its real worker, and no graph."""

import io
import os
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import psutil
import pytest
from PIL import Image

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.pipeline.timelines import export_timeline
from hand_puppet_nodes.takes.clip_desk import ClipDesk
from hand_puppet_nodes.takes.clip_playback import ClipPlayback, Reel, Reels
from hand_puppet_nodes.takes.clip_verbs import Choices, ExportClip, Open, PlayClip
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.keys import pack, unpack
from tests.support.data import character, data_file
from tests.support.graph import until
from tests.support.hands import Script
from tests.support.layers import places_in
from tests.support.motion import Player
from tests.support.posing import Animator
from tests.support.takes import Session


class Desk(ClipDesk):
    def __init__(self, project):
        self.timelines = []
        self.project, self.workshop = project, Workshop(project, self.receive)
        super().__init__(project, self.workshop, lambda: None)

    def receive(self, timeline):
        self.timelines.append(timeline)
        return "Received"

    def settled(self):
        until(lambda: (self.workshop.collect(), self.collect(), self.state())[2].state != "working")
        return self.state()

    def opened(self, path, **choices):
        self.open(Open().updated({"path": str(path), **choices}))
        return self.settled()

    def adjusted(self, **choices):
        self.adjust(self.choices.updated(choices))
        return self.settled()

    def finished(self, job):
        def ended():
            return [j for j in self.workshop.collect() if j.id == job.id and j.state != "running"]

        return until(ended)[0]

    def places(self, times):
        """Of the keys and of the original: each (times, joints, 3)."""
        places = []
        for seconds in times:
            self.play(PlayClip(seconds, paused=True))
            places.append([self.playback.step(1.0).joints, self.playback.original()])
        return np.swapaxes(places, 0, 1)[..., :3]


def workers():
    children = psutil.Process().children()
    alive = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in alive if "jobs.worker" in " ".join(child.cmdline())]


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory, mannequin):
    """Its project has one take. A worker takes seconds to start, so the tests share one."""
    live = Session(tmp_path_factory.mktemp("desk") / "shot.puppet", mannequin, count_in=0)
    frames = Script(mannequin).enter("right").wait(1.3).move("right", 1, 0, shift=(0, 0, -0.08))
    live.perform(frames.frames[:1])
    live.recorder.record()
    live.perform(frames.frames)
    live.recorder.stop()
    (desk := Desk(live.project)).session = live
    yield desk
    desk.workshop.close()
    live.project.close()


@pytest.fixture
def desk(shared_desk, mannequin):
    shared_desk.hear_rig(mannequin)
    return shared_desk


@pytest.fixture
def walk():
    return data_file("bvh/cmu_12_01_walk.bvh")


def test_the_newest_tolerance_wins_and_the_stage_plays_what_is_exported(desk, walk, mannequin):
    first = desk.opened(walk)
    assert (first.result.report["tolerance_mm"], first.result.report["t_pose"]) == (10, "dropped")
    for tolerance in (1, 2, 3, 40):
        desk.adjust(replace(desk.choices, tolerance=tolerance))
    state = desk.settled()
    report, times = state.result.report, np.arange(523) / 120
    assert (state.revision, report["tolerance_mm"]) == (first.revision + 4, 40)
    assert report["keys"] < first.result.report["keys"]

    keyed, original = desk.places(times)
    errors = 1000 * np.linalg.norm(keyed - original, axis=2).max(axis=1)
    assert 20 < errors.max() <= 40.1
    assert errors == pytest.approx(state.result.curve, abs=1)  # which covers Blender too
    job = desk.finished(desk.export(ExportClip()))
    assert job.message.startswith(f"Exported {job.output}: {report['keys']} keys")
    paths = Player(Path(job.output).read_bytes()).paths(times)
    exported = np.stack([paths[name] for name in mannequin.skeleton.names], axis=1)
    assert exported[..., [2, 0, 1]] == pytest.approx(keyed, abs=1e-3)


def test_bad_input_leaves_the_clip_as_it_was(desk, walk, tmp_path):
    shutil.copyfile(walk, copy := tmp_path / "walk.bvh")
    good = desk.opened(copy, tolerance=20)
    copy.unlink()  # so it cannot have been read again
    (cut := tmp_path / "cut.bvh").write_bytes(walk.read_bytes()[:900])
    for fail, message in [
        (lambda: desk.opened(cut), "cut.bvh: "),
        (lambda: desk.opened(data_file("rigs/fox.glb")), "fox.glb: not a humanoid"),
        (lambda: desk.adjusted(contacts='{"tail": []}'), "contacts: 'tail' is not a part"),
        (lambda: desk.adjusted(contacts_file=str(tmp_path / "no.yaml")), "no.yaml: no such file"),
    ]:
        state = fail()
        assert state.problem.startswith(message)
        assert (state.state, state.result, state.settings) == ("ready", good.result, good.settings)
    state = desk.adjusted(tolerance=5)
    assert (state.problem, state.result.report["tolerance_mm"]) == ("", 5)


def test_contacts_are_edited_saved_loaded_and_reset(desk, walk, tmp_path):
    detected = desk.opened(walk).result.contacts
    edited = desk.adjusted(contacts='{"leftToes": [[1, 1.25]]}').result.contacts
    assert edited == detected | {"leftToes": [(1.0, 1.25)]} != detected
    desk.finished(desk.export(ExportClip(str(saved := tmp_path / "contacts.yaml"))))
    assert desk.adjusted(contacts="{}").result.contacts == detected
    assert desk.adjusted(contacts_file=str(saved)).result.contacts == edited
    saved.unlink()
    state = desk.adjusted(tolerance=30)
    assert (state.problem, state.result.contacts) == ("", edited)


def test_another_clip_of_the_file_starts_afresh(desk):
    state = desk.opened(data_file("rigs/kaykit_knight.glb"), contacts='{"head": [[0, 1]]}')
    assert state.result.contacts["head"]
    desk.play(PlayClip(0.3, paused=True))
    desk.adjusted(method="line-of-action")
    assert (desk.playback.seconds, desk.playback.paused) == (0.3, True)
    assert "Walking_A" in state.result.clips[1:]
    state = desk.adjusted(clip="Walking_A")
    assert (state.result.report["clip"], state.result.contacts["head"]) == ("Walking_A", [])
    assert (desk.playback.seconds, desk.playback.paused) == (0, False)


def test_a_take_is_retargeted_only_to_another_character(desk):
    take = desk.project.find("1")
    desk.open(Open(take="1"))
    state, poses = desk.settled(), desk.session.stored(take)
    assert (state.take, "character" in state.result.report) == (1, False)
    original = desk.places([(stamp - take.start) / 1e9 for stamp in poses])[1]
    assert original == pytest.approx(np.array([*poses.values()])[..., :3], abs=1e-4)

    desk.hear_rig(zombie := character("kenney_zombie.glb").rig)
    assert desk.settled().result.report["character"] == zombie.name
    pose = desk.playback.step(0.1)
    assert (pose.rig, len(pose.joints)) == (zombie.id, len(zombie.skeleton.names))


def test_a_dead_worker_is_replaced_and_closing_ends_it_after_its_exports(desk, walk):
    desk.opened(walk)
    (worker,) = workers()
    worker.kill()
    if hasattr(os, "waitid"):  # which leaves its status for the desk
        os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    else:
        worker.wait()
    job = desk.export(ExportClip(kind="picture"))
    desk.close()
    assert (desk.state().state, desk.playback) == ("closed", None)
    assert desk.finished(job).state == "done"
    assert Image.open(job.output).format == "PNG"
    until(lambda: not workers())


def test_what_can_be_refused_at_once_is(tmp_path, mannequin):
    desk = Desk(Project(tmp_path / "a"))
    desk.hear_rig(mannequin)
    for refused, message in [
        (lambda: desk.choices, "no clip is open"),
        (lambda: desk.export(ExportClip()), "no clip is open"),
        (lambda: desk.open(Open()), "no takes yet"),
        (lambda: desk.open(Open(path=str(tmp_path))), "no such file"),
        (lambda: desk.open(Open(path="a.bvh", take="1")), "not both"),
        (lambda: Choices(contacts="leftFoot"), "must be JSON such as"),
        (lambda: Choices(fps=0.5), "must be 0, or from 1"),
    ]:
        with pytest.raises(PuppetError, match=message):
            refused()
    assert desk.state().state == "closed"
    desk.project.close()


def test_the_repeated_settings_agree_with_the_commands():
    for name in ("tolerance", "method", "curves"):
        ours, theirs = Choices.rules()[name], Keying.rules()[name]
        assert (ours.default, ours.constraint) == (theirs.default, theirs.constraint)


def test_playing_goes_between_frames_by_the_short_way_and_loops():
    frames = np.float32([[[0, 0, 0, 0, 0, 0, 1]], [[2, 0, 0, 0, 0, -0.6, -0.8]]])
    reel = Reel(io.BytesIO(frames.tobytes()), 2, 1)
    playback = ClipPlayback(Reels(7, np.array([0.0, 1.0]), reel, reel))
    halfway = [1, 0, 0, 0, 0, 0.1**0.5, 0.9**0.5]
    assert playback.step(0.5).joints[0] == pytest.approx(halfway)
    assert [playback.step(0.5).joints[0, 0] for _ in range(2)] == [2, 0]


@pytest.mark.parametrize("curves", ["cubic", "linear"])
def test_its_keys_go_on_the_timeline_and_play_there_within_the_tolerance(
    desk, walk, curves, tmp_path
):
    desk.opened(walk, tolerance=10, curves=curves)
    assert desk.finished(desk.make_timeline(30)).message == "Received"
    animator = Animator(timeline=(timeline := desk.timelines[-1]))
    assert (timeline.fps, timeline.length) == (30, pytest.approx(130, abs=1))
    assert len(timeline.keys) < 45

    def played():
        return np.array([animator.body.placed(animator.player.posture(f)) for f in range(130)])

    before, original = played()[..., :3], desk.places(np.arange(130) / 30)[1]
    assert np.linalg.norm(before - original, axis=2).max() < 0.013
    assert unpack(pack(replace(timeline, begins=0.5))).begins == 0.5
    if curves == "cubic":
        export_timeline(own := character("mannequin"), timeline, tmp_path / "a.glb", in_place=True)
        hips = places_in(
            (tmp_path / "a.glb").read_bytes(), msgspec.to_builtins(own.rig.mesh), [0, 2, 4]
        )[:, 0, :2]
        assert abs(hips).max() < 0.3 < np.ptp(before[:, 0, :2], axis=0).max() / 5
    frames = animator.player.frames
    animator.seek(frames[10])
    animator.drag("leftHand", (0, 0.1, 0.2))
    changed = np.flatnonzero(abs(played()[..., :3] - before).max(axis=(1, 2)) > 1e-4)
    assert (changed[0], changed[-1]) == (frames[9] + 1, frames[11] - 1)
