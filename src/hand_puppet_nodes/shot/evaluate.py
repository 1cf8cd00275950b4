"""Each actor's pose at any time. The stage, the video and every export come from here."""

from collections.abc import Mapping
from itertools import takewhile

import numpy as np

from hand_puppet_nodes.face.bones import bones_of
from hand_puppet_nodes.face.channels import limited
from hand_puppet_nodes.face.curves import Collector
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import sub
from hand_puppet_nodes.motion.clip import Progress, RigClip
from hand_puppet_nodes.rig.face import Values
from hand_puppet_nodes.shot.constraints import Constraints, Moment
from hand_puppet_nodes.shot.model import FIELD_OF_VIEW, ShotModel, Track, frame_rate
from hand_puppet_nodes.shot.sources import Assets
from hand_puppet_nodes.shot.state import ActorPose
from hand_puppet_nodes.shot.tracks import TrackPlayer
from hand_puppet_nodes.shot.transform import UNMOVED, Transform


class Evaluator:
    """Gives a shot's poses. It caches, but its results depend only on the shot and the time."""

    def __init__(self, shot: ShotModel, assets: Assets, earlier: "Evaluator | None" = None) -> None:
        """Reuses the players of any tracks that are the same in an `earlier` evaluator."""
        self.shot = shot
        self.actors = {actor.id: actor for actor in shot.actors if actor.rig in assets.rigs}
        self.rigs = {number: assets.rigs[actor.rig] for number, actor in self.actors.items()}
        self.placements = {one.id: Transform.of(one.placement) for one in self.actors.values()}
        known = (
            {key: one for key, one in earlier.players.items() if one.is_whole} if earlier else {}
        )
        self.players: dict[tuple[int, Track], TrackPlayer] = {
            (actor.rig, track): known.get((actor.rig, track)) or TrackPlayer(actor, track, assets)
            for actor in self.actors.values()
            for track in actor.tracks
        }
        self._played = {
            number: [self.players[actor.rig, track] for track in playing(actor.tracks)]
            for number, actor in self.actors.items()
        }
        self._constraints = Constraints(
            self.actors, self.rigs, self.placements, self.tracked, shot.start
        )

    def poses(
        self,
        seconds: float,
        given: Mapping[int, Floats] | None = None,
        faces: Mapping[int, Values] | None = None,
    ) -> dict[int, ActorPose]:
        """Every actor's pose. Live actors' `given` local poses and `faces` replace their tracks."""
        moment, poses = self._constraints.at(seconds, given or {}), {}
        for number in self.actors:
            poses[number] = self._pose(moment, number, seconds, (faces or {}).get(number))
        return poses

    def pose(self, actor: int, seconds: float) -> ActorPose:
        return self._pose(self._constraints.at(seconds, {}), actor, seconds)

    def local_pose(self, actor: int, seconds: float) -> Floats:
        return self._constraints.at(seconds, {}).local_pose(actor)

    def tracked(self, actor: int, seconds: float) -> Floats:
        """An actor's local pose from its tracks alone, without its constraints."""
        local_pose = self.rigs[actor].standing.copy()
        for track in self._played[actor]:
            track.lay(local_pose, seconds)
        return local_pose

    def beneath(self, actor: int, track: int, seconds: float) -> Floats:
        """An actor's local pose from only the tracks below this one."""
        local_pose = self.rigs[actor].standing.copy()
        for player in takewhile(lambda one: one.track.id != track, self._played[actor]):
            player.lay(local_pose, seconds)
        return local_pose

    def values(self, actor: int, seconds: float) -> dict[str, float]:
        """An actor's scalar channels, such as its face's, from its tracks alone."""
        own = self.actors[actor]
        values = {FIELD_OF_VIEW: own.field_of_view} if own.kind == "camera" else {}
        for track in self._played[actor]:
            track.lay_values(values, seconds)
        return values

    def field_of_view(self, camera: int, seconds: float) -> float:
        return self.values(camera, seconds)[FIELD_OF_VIEW]

    def frame_of(self, prop: int, seconds: float) -> Transform | None:
        """The transform from a prop's tracked poses to the world, or None while it is held.

        It differs from the prop's placement once a hold has left the prop elsewhere.
        """
        return self._constraints.frame_of(prop, seconds)

    def mark(self, actor: int, seconds: float) -> Transform:
        """How far a character has travelled along the floor, and turned, by this time."""
        rig = self.rigs[actor]
        now = Transform.of_root(self.tracked(actor, seconds), rig.hips)
        home = Transform.of_root(rig.standing, rig.hips)
        facing = Transform.on_floor(0.0, 0.0, (now @ home.inverse()).heading)
        x, y, _ = sub(now.position, facing.point(home.position))
        return UNMOVED if rig.is_rigid else Transform((x, y, 0.0), facing.rotation)

    def clip(self, actor: int, times: Floats, progress: Progress = lambda _: None) -> RigClip:
        """One actor's motion, sampled at these times. The clip's time starts at the first."""
        body, face = self.rigs[actor].body, Collector()
        joints = np.empty((len(times), len(body.rig.skeleton.names), 7), np.float32)
        for frame, seconds in enumerate(times.tolist()):
            pose = self.pose(actor, seconds)
            joints[frame] = pose.joints
            face.add(pose.face)
            progress(frame / len(times))
        return RigClip(times - times[0], joints, face.columns())

    def _pose(
        self, moment: Moment, number: int, seconds: float, live: Values | None = None
    ) -> ActorPose:
        actor, rig = self.actors[number], self.rigs[number]
        joints = rig.body.pose(moment.local_pose(number))
        if actor.kind != "character":
            lens = self.field_of_view(number, seconds) if actor.kind == "camera" else 0.0
            return ActorPose(actor.rig, joints, lens)
        if live is not None:
            return ActorPose(actor.rig, joints, face=live)
        moment.aim_eyes(number, values := self.values(number, seconds))
        if face := limited(values):
            bones_of(rig.rig).show(joints, face)
        return ActorPose(actor.rig, joints, face=face)


def playing(tracks: tuple[Track, ...]) -> list[Track]:
    """The tracks that are not muted; or, if any track is solo, only the solo ones."""
    solo = any(track.solo for track in tracks)
    return [track for track in tracks if not track.muted and track.solo == solo]


def frames_between(start: float, end: float, fps: float) -> Floats:
    """The time of every frame from `start` to the one nearest `end`, inclusive."""
    rate = frame_rate(fps)
    return start + np.arange(round((end - start) * rate) + 1) * rate.denominator / rate.numerator
