"""Shots that are built in memory, with no project."""

from functools import cache
from itertools import count

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.clips import open_clip
from hand_puppet_nodes.rig.collision_shapes import Box
from hand_puppet_nodes.rig.skin import NO_SKIN
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.evaluate import Evaluator
from hand_puppet_nodes.shot.model import (
    Actor,
    Constraint,
    Placement,
    ShotModel,
    Strip,
    TakeSource,
    Track,
    check,
)
from hand_puppet_nodes.shot.rigs import CAMERA, ActorRig, rigid_rig
from hand_puppet_nodes.shot.sources import Assets, Need, Samples
from tests.support.data import character, data_file

BOX = rigid_rig(2, "box", Box((0.0, 0.0, 0.05), (0.04, 0.04, 0.05)), CAMERA.mesh)


@cache
def actor_rig(name):
    rigid = {"box": BOX, "camera": CAMERA}.get(name)
    return (
        ActorRig(rigid, NO_SKIN) if rigid else ActorRig(character(name).rig, character(name).skin)
    )


@cache
def mocap(file="cmu_12_01_walk.bvh", name="mannequin"):
    applied = apply_clip(open_clip(data_file(f"bvh/{file}"), Reading()), character(name), {})
    return Samples.of(character(name).rig, clip_of(character(name), applied.footage.motion))


def still(local_pose, seconds=2.0):
    return Samples(np.array([0.0, seconds]), np.array([local_pose, local_pose], np.float32))


class Built:
    def __init__(self):
        self.shot, self.assets, self._ids = ShotModel(1, "Shot"), Assets(), count(2)

    def actor(self, name="mannequin", **place):
        rig = actor_rig(name)
        self.assets.rigs[rig.rig.id], kind = rig, "prop" if rig.is_rigid else "character"
        return self._put(Actor(next(self._ids), name, kind, rig.rig.id, Placement(**place)))

    def strip(self, actor, samples, start=0.0, **changes):
        source, seconds = TakeSource(next(self._ids)), float(samples.times[-1])
        self.assets.sources[Need(source, self.shot.actor(actor).rig, False)] = samples
        strip = Strip(source.take, "Strip", source, seconds, 0.0, seconds, start, follows=True)
        return replace(strip, **changes)

    def track(self, actor, *strips, **changes):
        track = Track(next(self._ids), "Track", strips, hold=not self.shot.actor(actor).tracks)
        self.set_track(actor, track := replace(track, **changes))
        return track

    def set_track(self, actor, track):
        self._put(edits.with_track(self.shot.actor(actor), track))

    def constrain(self, actor, kind, target, **how):
        constraint = Constraint(next(self._ids), kind, target, **how)
        self._put(edits.with_constraint(self.shot.actor(actor), constraint))

    def paths(self, times):
        """By actor: (frames, joints, 7), with places and whole turns in the world."""
        evaluator, paths = Evaluator(self.shot, self.assets), {}
        for number, rig in evaluator.rigs.items():
            own = np.array(
                [rig.body.placed(evaluator.local_pose(number, t)) for t in map(float, times)]
            )
            place, rotation = evaluator.placements[number]
            rotation, shape = Rotation.from_quat(rotation), own.shape[:2]
            places = rotation.apply(own[..., :3].reshape(-1, 3)) + place
            rotations = (rotation * Rotation.from_quat(own[..., 3:].reshape(-1, 4))).as_quat()
            paths[number] = np.hstack([places, rotations]).reshape(*shape, 7)
        return paths

    def local_poses(self, actor, times):
        evaluator = Evaluator(self.shot, self.assets)
        return np.array([evaluator.local_pose(actor, seconds) for seconds in map(float, times)])

    def _put(self, actor):
        self.shot = check(edits.with_actor(self.shot, actor))
        return actor.id
