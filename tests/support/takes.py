from dataclasses import asdict, replace

import numpy as np
from msgspec import structs

from hand_puppet_nodes.editor.recorder import Recorder, RecorderSettings
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.chunks import CUES, POSES
from hand_puppet_nodes.project.project import Project


class Session:
    """A recorder beside the steps, as in the graph, with no ROS and no clock."""

    def __init__(self, path, rig, **settings):
        self.project, self.performer = Project(path), Performer(rig, Tuning())
        self.recorder = Recorder(self.project, RecorderSettings().updated(settings), self._obey)
        self.project.keep_rig(rig)
        self.recorder.hear_rig(rig)
        self.poses, self.stamp = {}, 10**18
        for node, own in Tuning().by_node().items():
            self.recorder.hear_cue(Cue(node, settings=asdict(own)))
        step = self.performer.identifier.step
        self.performer.identifier.step = lambda raw: self._hear(step(raw))

    @property
    def takes(self):
        return self.project.work.listed

    def stop(self):
        """The take, if one was made."""
        return self.takes[-1] if self.recorder.stop() else None

    def edit(self, **changes):
        """Of the newest take."""
        take = structs.replace(self.takes[-1], **changes)
        self.project.edit("Edited", self.project.work.with_take(take))

    def cue(self, cue):
        assert not [*self.performer.poses([cue])]

    def change(self, node, **values):
        cue = Cue(node, self.stamp, settings=self.recorder.steps[node].settings | values)
        self.cue(cue)
        self.recorder.hear_cue(cue)

    def perform(self, frames, gap=10**7):
        offset = self.stamp + gap - frames[0].stamp
        for frame in frames:
            self.stamp = frame.stamp + offset
            self.recorder.hear_raw(frame := replace(frame, stamp=self.stamp))
            for pose in self.performer.poses([frame]):
                self.recorder.hear_pose(pose)
                self.poses[pose.stamp] = pose.joints

    def stored(self, take):
        self.project.saver.save_now()
        return {pose.stamp: pose.joints for pose in self.project.store.read(take.id, POSES)}

    def _obey(self, cue):
        self.cue(cue)
        self.project.append(self.recorder.attempt.id, CUES, cue)  # as the steps announce it

    def _hear(self, hands):
        self.recorder.hear_hands(hands)
        return hands


def farthest(poses, others):
    """Metres, over all the stamps of `poses`, which `others` must have."""
    assert len(poses) > 20
    return max(np.abs(joints - others[stamp])[:, :3].max() for stamp, joints in poses.items())
