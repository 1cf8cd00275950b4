"""How a foot lies while it is planted, and how its ankle moves as it rolls."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.actor import Actor
from hand_puppet_nodes.animation.contacts import Contacts
from hand_puppet_nodes.animation.retargeting.figure import Figure
from hand_puppet_nodes.animation.retargeting.matching import ball_of
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.signals import bridged, runs
from hand_puppet_nodes.geometry.turns import arcs, blend, units

_UP = np.eye(3)[2]
_FADE = 0.2  # seconds over which a correction eases away
_FLAT_ENOUGH, _MISCALIBRATED, _TOES_BEND = np.radians([18, 35, 75])


def settle_foot(actor: Actor, figure: Figure, contacts: Contacts, side: str) -> None:
    roles, fade = figure.rig.roles, _FADE * actor.motion.rate
    ankle, toes = roles[side + "Foot"], roles.get(side + "Toes")
    heel, ball, captured = contacts[side + "Foot"], contacts[side + "Toes"], figure.turns[ankle]
    down = np.minimum(bridged(np.ones((len(heel), 1)), heel | ball, fade), 1)

    # A capture's idea of a flat foot is often some degrees out.
    tilts = arcs(_UP, captured.inv().apply(_UP))
    steady = heel & ball & (tilts.magnitude() < _MISCALIBRATED)
    bias = np.median(tilts.as_rotvec()[steady], axis=0) if steady.any() else np.zeros(3)
    turn = captured * Rotation.from_rotvec(bias)

    # A cartoon's long foot bends less, or it would jack its leg up.
    theirs, ours = (np.linalg.norm(one[:2]) for one in (actor.ball(side), ball_of(figure, side)))
    damping = np.clip(1 - theirs * figure.rig.leg_length / (max(ours, 1e-9) * actor.leg), 0, 0.6)
    turn = blend(turn, _levelled(turn), damping * down)

    mending = np.zeros((len(heel), 3))
    for run in runs(heel & ball):
        held = turn[run].mean()
        held = _levelled(held) if held.apply(_UP)[2] > np.cos(_FLAT_ENOUGH) else held
        mending[run] = (held * turn[run].inv()).as_rotvec()
    figure.turns[ankle] = turn = Rotation.from_rotvec(bridged(mending, heel & ball, fade)) * turn

    if toes is not None:  # they stay on the floor as the heel rises
        ahead = units(ball_of(figure, side) * (1, 1, 0))
        sole = turn.inv().apply(_UP)
        pitch = np.clip(np.arctan2(-sole @ ahead, sole[:, 2]), 0, _TOES_BEND)[:, None]
        bend = Rotation.from_rotvec(np.cross(ahead, _UP) * bridged(pitch, ball, fade))
        own = (captured.inv() * figure.turns.get(toes, captured)).as_rotvec()
        figure.turns[toes] = turn * bend * Rotation.from_rotvec(own * (1 - down))


def rolling(figure: Figure, contacts: Contacts, side: str) -> Floats:
    """(frames, 2): the ankle's way along the floor, as the foot turns about its ball."""
    ball = contacts[side + "Toes"]
    reach = figure.turns[figure.rig.roles[side + "Foot"]].apply(ball_of(figure, side))[:, :2]
    steps = -np.diff(reach, axis=0) * (ball[1:] & ball[:-1])[:, None]
    return np.vstack([np.zeros(2), np.cumsum(steps, axis=0)])


def _levelled(turn: Rotation) -> Rotation:
    return arcs(turn.apply(_UP), _UP) * turn
