"""The posed character as hands meet it: where they are on its stage, and what they aim at."""

import math

from hand_puppet_nodes.geometry.quaternions import Quat, rotate
from hand_puppet_nodes.geometry.vectors import FORWARD, ZERO, Vec, add, lerp, vec
from hand_puppet_nodes.performance.hands.frame import Hand
from hand_puppet_nodes.performance.hands.room import Room
from hand_puppet_nodes.posing.grabbing.parts import GrabbableParts, Spot
from hand_puppet_nodes.posing.grabbing.placement import Similarity, life_size
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

FROM_THE_FRONT: Quat = (0.0, 0.0, 1.0, 0.0)  # the camera's rotation until the studio sends one
_RECENTRING = 0.2  # seconds by which a fixed sensor's space trails the character


class GrabScene:
    """The character's latest pose, with the camera and the room that place hands around it."""

    def __init__(self, rig: Rig, settings: GrabberSettings) -> None:
        self.camera, self.room, self.settings = FROM_THE_FRONT, Room(), settings
        self._middle = ZERO
        self.change_rig(rig)

    def configure(self, settings: GrabberSettings) -> None:
        if settings.digits != self.settings.digits:
            self.parts = GrabbableParts(self.rig, settings.digits)
        self.settings = settings

    def change_rig(self, rig: Rig) -> None:
        self.rig, self.parts = rig, GrabbableParts(rig, self.settings.digits)
        self.height = rig.stature
        self.pose: RigPose | None = None

    def see(self, pose: RigPose) -> None:
        if (pose.rig, len(pose.joints)) == (self.rig.id, len(self.rig.skeleton.names)):
            self.pose = pose

    def recentre(self, dt: float) -> None:
        """Eases a fixed sensor's space towards the hips, which stay put while limbs are posed."""
        if self.pose:
            hips = self.rig.roles["hips"]
            rise = self.height / 2 - self.rig.skeleton.position(hips)[2]
            middle = add(vec(self.pose.joints[hips]), (0.0, 0.0, rise))
            self._middle = lerp(self._middle, middle, -math.expm1(-dt / _RECENTRING))

    def placement(self, hand: Hand) -> Similarity:
        """The transform from a tracked hand's space to the stage."""
        if life_size(hand):
            return Similarity(ZERO, self.room.position, self.room.rotation, self.room.scale)
        scale = self.height / self.settings.span
        return Similarity(vec(hand.centre), self._middle, self.camera, scale)

    def aim(self, hand: Hand, point: Vec) -> Spot | None:
        """The spot that a hand would grab with its `point`, if any is within reach."""
        if self.pose is None or hand.side.name.lower() in self.room.busy:
            return None
        point = self.placement(hand).point(point)
        if not life_size(hand):
            return self.parts.nearest(self.pose, point, rotate(self.camera, FORWARD))
        spot = self.parts.nearest(self.pose, point, ZERO)
        return spot if spot.distance <= self.settings.radius * self.room.scale else None
