from dataclasses import replace

import numpy as np

from hand_puppet_nodes.motion.layers.stack import FPS
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.layers import export_stack, stack_clip
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.takes.derived import write_take
from hand_puppet_nodes.takes.layer_base import Copy, Source
from hand_puppet_nodes.takes.layer_desk import LayerDesk
from hand_puppet_nodes.takes.layer_verbs import Arm
from hand_puppet_nodes.project.project import Project
from tests.support.graph import until
from tests.support.motion import Player


class Booth:
    """The layers beside the stages, as in the graph, with no ROS and no clock."""

    def __init__(self, path, rig, **settings):
        self.rig, self.project = rig, Project(path)
        self.performer, self.problems = Performer(rig, Tuning().choosing(settings)), []
        self.log = []  # what a bag would get: frames, poses and backdrops
        self.desk = LayerDesk(self.project, self._hear, self.problems.append)
        self.seen = []  # while recording: seconds into the layers, and the pose
        self.stamp, self._compose = 10**18, self.performer.layers.step
        self.performer.layers.step = self._step
        self.project.keep_character(rig)
        self.desk.hear_rig(rig)
        self.desk.open()
        self.settle()

    def perform(self, frames):
        offset = self.stamp + 10**7 - frames[0].stamp
        for frame in frames:
            self.stamp = frame.stamp + offset
            self.log.append(frame := replace(frame, stamp=self.stamp))
            *_, self.pose = self.performer.poses([frame])

    def wait(self, seconds):
        self.perform([HandFrame(step * 10**7, "") for step in range(round(100 * seconds))])

    def settle(self):
        until(lambda: self.wait(0.1) or self.problems or not self.desk.state().loading)

    def put_under(self, clip):
        self.project.saver.save_now()
        take = write_take(self.project.store, self.project.new_id(), "Walk", self.rig, clip)
        copy = Copy(self.project, self.desk.shelf, Source.of_take(self.project, take))
        copy.put_under()
        self.settle()

    def record(self, parts, frames, count_in=0.0):
        self.seen = []
        self.desk.arm(Arm(parts))
        self.desk.record(count_in)
        self.perform(frames)
        self.desk.stop()
        return self.project.stack.layers[-1]

    def flat(self):
        self.project.saver.save_now()
        return stack_clip(self.project.store, self.project.stack, lambda share: None)[1].joints

    def exported(self, output):
        self.project.saver.save_now()
        export_stack(self.project.store, self.project.stack, output, 0.0)
        return output.read_bytes()

    def close(self):
        self.desk.shelf.close()
        self.project.saver.stop()

    def _hear(self, backdrop):
        self.log.append(backdrop)
        self.performer.layers.hear(backdrop)

    def _step(self, live):
        pose, desk = self._compose(live), self.desk
        if desk.recording and live.stamp >= desk.recording.begins:
            run = desk.run
            seconds = run.first / FPS + run.speed * (live.stamp - run.began) / 1e9
            self.seen.append((seconds, pose.joints))
        self.log.append(pose)
        if pose is not live:
            desk.hear_live(live)
        desk.hear_stamp(live.stamp)
        return pose


def play_three_layers(probe, seconds=3.0):
    """In a graph with hands: records legs, arms and head, and loops them with the trunk armed."""
    from std_srvs.srv import Trigger

    transport = probe.latched("transport")
    assert probe.set("keyframe_recorder", count_in=0.0, from_mark=False).successful
    for parts in ("legs", "arms", "head"):
        assert probe.ask("keyframe_recorder/layers/arm", parts=parts).successful
        probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
        if parts == "legs":
            probe.until(lambda: transport()["state"] == "recording")
            probe.until(lambda: transport()["seconds"] > seconds)
            assert probe.call(Trigger, "keyframe_recorder/stop").success
        # Refused until the layer has ended.
        probe.until(lambda: probe.ask("keyframe_recorder/layers/arm", parts="trunk").successful)


def places_in(glb, mesh, times):
    """(times, joints, 3), in the world, as an independent player has a file."""
    world = Player(glb).matrices(times)
    places = [(np.array(mesh["placement"]) @ world[node])[:, :3, 3] for node in mesh["nodes"]]
    return np.transpose(places, (1, 0, 2))
