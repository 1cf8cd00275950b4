"""Settling a foot while it is planted, and following its ankle as it rolls."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, units
from hand_puppet_nodes.geometry.signals import bridged, envelope, runs
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.contacts import Contacts
from hand_puppet_nodes.motion.retargeting.figure import Figure

_UP = np.eye(3)[2]
_FADE, _EASE = 0.2, 0.08  # seconds, over which a correction goes, and a long foot's tilt changes
_FLAT_ENOUGH, _MISCALIBRATED, _TOES_BEND = np.radians([18, 35, 75])
_DAMPINGS = np.linspace(0, 0.8, 5)  # fractions of its tilt that a foot may give up
_GRAZE = 0.005  # leg lengths into the floor that are left to the leg


def settle_foot(actor: MocapActor, figure: Figure, contacts: Contacts, side: str) -> None:
    foot = _Foot(actor, figure, contacts, side)
    rotation = foot.calibrated()
    tilt = (rotation.inv() * _levelled(rotation)).as_rotvec()  # that would level it
    given_up = tilt * foot.damping(rotation, tilt)[:, None]
    foot.put(foot.held(rotation * Rotation.from_rotvec(given_up)))


class _Foot:
    def __init__(self, actor: MocapActor, figure: Figure, contacts: Contacts, side: str) -> None:
        self._actor, self._figure, self._side = actor, figure, side
        self._ankle = figure.rig.roles[side + "Foot"]
        self._toes = figure.rig.roles.get(side + "Toes")
        self._heel, self._ball = contacts[side + "Foot"], contacts[side + "Toes"]
        self._flat, self._fade = self._heel & self._ball, _FADE * actor.motion.rate
        self._captured = figure.rotations[self._ankle]
        down = bridged(np.ones((len(self._heel), 1)), self._heel | self._ball, self._fade)
        curl = self._captured.inv() * figure.rotation(
            self._ankle if self._toes is None else self._toes
        )
        self._curl = Rotation.from_rotvec(curl.as_rotvec() * np.maximum(1 - down, 0))

    def calibrated(self) -> Rotation:
        """The foot's rotation without the capture's bias, which often tilts a flat foot."""
        tilts = arcs(_UP, self._captured.inv().apply(_UP))
        steady = self._flat & (tilts.magnitude() < _MISCALIBRATED)
        bias = np.median(tilts.as_rotvec()[steady], axis=0) if steady.any() else np.zeros(3)
        return self._captured * Rotation.from_rotvec(bias)

    def damping(self, rotation: Rotation, tilt: Floats) -> Floats:
        """The fraction of its tilt that a long foot must give up, to clear the floor."""
        figure, leg = self._figure, self._figure.rig.leg_length
        rise, frames = self._actor.clearance(self._side + "Foot"), np.arange(len(self._flat))
        if self._flat.any():
            levels = [(run.start, run.stop - 1, np.median(rise[run])) for run in runs(self._flat)]
            rise = rise - np.interp(
                frames, np.array(levels)[:, :2].ravel(), np.repeat(np.array(levels)[:, 2], 2)
            )
        room = figure.rest[self._ankle, 2] + (np.maximum(rise, 0) / self._actor.leg + _GRAZE) * leg
        joints, excesses = figure.rig.skeleton.subtree(self._ankle), []
        for fraction in _DAMPINGS:
            self.put(rotation * Rotation.from_rotvec(tilt * fraction))
            excesses.append(figure.at(self._ankle)[:, 2] - figure.lowest(joints) - room)
        over = np.minimum.accumulate(excesses)
        needed = np.clip(over[:-1] / np.maximum(over[:-1] - over[1:], 1e-3 * leg), 0, 1).sum(axis=0)
        return envelope(needed * _DAMPINGS[1], _EASE * self._actor.motion.rate)

    def held(self, rotation: Rotation) -> Rotation:
        """The rotation held still while heel and ball are down, and levelled if nearly flat."""
        mending = np.zeros((len(self._flat), 3))
        for run in runs(self._flat):
            held = rotation[run].mean()
            held = _levelled(held) if held.apply(_UP)[2] > np.cos(_FLAT_ENOUGH) else held
            mending[run] = (held * rotation[run].inv()).as_rotvec()
        return Rotation.from_rotvec(bridged(mending, self._flat, self._fade)) * rotation

    def put(self, rotation: Rotation) -> None:
        """Rotates the foot, and bends the toes to stay on the floor as the heel rises."""
        self._figure.rotations[self._ankle] = rotation
        if self._toes is not None:
            ahead = units(self._figure.rig.ball(self._side) * (1, 1, 0))
            sole = rotation.inv().apply(_UP)
            pitch = np.clip(np.arctan2(-sole @ ahead, sole[:, 2]), 0, _TOES_BEND)[:, None]
            bend = np.cross(ahead, _UP) * bridged(pitch, self._ball, self._fade)
            self._figure.rotations[self._toes] = rotation * Rotation.from_rotvec(bend) * self._curl


def rolling(figure: Figure, contacts: Contacts, side: str) -> Floats:
    """(frames, 2): the ankle's way along the floor, as the foot turns about its ball."""
    ball = contacts[side + "Toes"]
    reach = figure.rotations[figure.rig.roles[side + "Foot"]].apply(figure.rig.ball(side))[:, :2]
    steps = -np.diff(reach, axis=0) * (ball[1:] & ball[:-1])[:, None]
    return np.vstack([np.zeros(2), np.cumsum(steps, axis=0)])


def _levelled(rotation: Rotation) -> Rotation:
    return arcs(rotation.apply(_UP), _UP) * rotation
