"""The calls to keyframe_recorder's services that both a gamepad and a Wiimote make."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hand_puppet_nodes.rig.rig import Rig


class ServiceCall(NamedTuple):
    service: str
    arguments: Mapping[str, object] | None = None  # None for a Trigger


def select(joint: int) -> ServiceCall:
    return ServiceCall("timeline/select", {"parts": f"#{joint}"})


def next_joint(rig: Rig, parts: Sequence[str], now: int | None, step: int = 1) -> int:
    """The joint after `now` in a cycle of a humanoid's `parts`, or of all a creature's joints.

    If `now` is not in the cycle, it is the first.
    """
    if rig.is_humanoid:
        tour = [*dict.fromkeys(rig.chest if part == "chest" else rig.roles[part] for part in parts)]
    else:
        tour = sorted(rig.skeleton.subtree(rig.roles["hips"]))
    return tour[(tour.index(now) + step) % len(tour) if now is not None and now in tour else 0]
