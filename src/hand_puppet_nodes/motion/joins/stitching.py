"""One motion after another, or after itself, with no jump in pose or in speed between them."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import dots, units, unroll
from hand_puppet_nodes.geometry.signals import envelope, runs
from hand_puppet_nodes.motion.joins.body import FloorMove, JoinMotion, as_complex
from hand_puppet_nodes.motion.joins.footwork import Footwork, crossings
from hand_puppet_nodes.motion.joins.spreading import spliced, spread, steps_across
from hand_puppet_nodes.motion.motion import ROTATION, require_room

# In leg lengths.
_ANCHOR = 0.25  # the farthest that the hips give way, so that a planted foot need not
# A brief or a long cycle that travels less than this is closed on the spot.
_ON_THE_SPOT = (0.25, 0.6)
_DRIFT = 0.15  # per second, for durations between those two
_OTHER_FLOOR, _DEEPEST_DROP = 0.05, 0.2
# A cycle that turns less keeps its heading: one that travels, and one on the spot.
_STRAIGHT_ON, _FACING = np.radians([20, 60])
_EASE = 0.15  # seconds, in which the hips come down for a leg to reach


def joined(before: JoinMotion, after: JoinMotion, blend: float) -> JoinMotion:
    """One motion after the other. `blend` is in seconds, half on each side of the transition."""
    require_room(before.last + after.last, len(before.motion.names))
    move, rise = _carrying_on(before, after), before.floor - after.floor
    after = after.moved(move.yaw, move.offset, rise * (abs(rise) > _OTHER_FLOOR * before.size))
    return _stitched(before, after, blend, cyclic=False)


def cycled(body: JoinMotion, blend: float) -> tuple[JoinMotion, FloorMove]:
    """Closes a motion into a cycle, whose last frame is its first after the returned move."""
    move, middle = _carrying_on(body, body), body.last // 2
    start = as_complex(body.motion.world[0, body.hips])
    end = start * np.exp(1j * move.yaw) + move.offset
    travels = abs(end - start) > np.clip(_DRIFT * body.motion.duration, *_ON_THE_SPOT) * body.size
    yaw = move.yaw if abs(move.yaw) > (_STRAIGHT_ON if travels else _FACING) else 0.0
    end = end if yaw or travels else start
    move = FloorMove(yaw, complex(end - start * np.exp(1j * yaw)))

    tail, head = body.part(middle, body.last), body.part(0, middle)
    ring = _stitched(tail, head.moved(move.yaw, move.offset, 0.0), blend, cyclic=True)
    back = move.undone()
    head = ring.part(tail.last, ring.last).moved(back.yaw, back.offset, 0.0)
    poses = spliced(head.motion.poses, ring.motion.poses[: tail.last + 1])
    unroll(poses[..., ROTATION])
    return ring.with_poses(poses, spliced(head.down, ring.down[: tail.last + 1])), move


def in_place(cycle: JoinMotion, move: FloorMove) -> JoinMotion:
    """The cycle without its travel, as if on a treadmill that follows its line or arc."""
    yaws, offsets = move.steadily(np.linspace(0, 1, cycle.last + 1))
    return cycle.moved(-yaws, -offsets * np.exp(-1j * yaws), 0.0)


def _carrying_on(before: JoinMotion, after: JoinMotion) -> FloorMove:
    """The move that starts `after` where `before` ends: by a planted foot, or else the hips."""
    planted = before.down[-1].any(axis=1) & after.down[0].any(axis=1)
    legs = [leg for leg, flag in zip(before.legs, planted, strict=True) if flag]
    guides = [leg.end for leg in legs] if len(legs) > 1 else [before.hips]
    headings = [before.heading(before.last, after, 0, joint) for joint in guides]
    yaw = float(np.angle(np.exp(1j * np.array(headings)).sum()))

    def offset(own: Floats, its: Floats) -> complex:
        return complex(as_complex(own) - as_complex(its) * np.exp(1j * yaw))

    hips = offset(before.motion.world[-1, before.hips], after.motion.world[0, after.hips])
    offsets = [
        offset(leg.paths(before.motion)[-1, 1], leg.paths(after.motion)[0, 1]) for leg in legs
    ]
    near = [one for one in offsets if abs(one - hips) < _ANCHOR * before.size]
    return FloorMove(yaw, min(near, key=lambda one: abs(one - hips), default=hips))


def _stitched(before: JoinMotion, after: JoinMotion, seconds: float, cyclic: bool) -> JoinMotion:
    away = abs(np.arange(before.last + after.last) + 0.5 - before.last)
    blend = away < max(seconds * before.rate / 2, 1)
    feet = crossings(before, after, blend, cyclic)
    ends, starts = before.motion.poses, after.motion.poses.copy()
    starts[..., ROTATION] *= np.where(
        dots(ends[-1, :, ROTATION], starts[0, :, ROTATION]) < 0, -1, 1
    )
    poses, down = spliced(ends, starts), spliced(before.down, after.down)
    _blend(ends, starts, blend, before.rate, [*range(poses.shape[1])], poses)
    for number, (leg, foot) in enumerate(zip(before.legs, feet, strict=True)):
        down[:, number] = foot.down
        _blend(ends, starts, foot.curling, before.rate, leg.toes, poses)
    body = before.with_poses(poses, down)
    body = body.moved(0.0, 0j, -_drop(body, feet, cyclic))
    poses = body.motion.poses.copy()
    for leg, foot in zip(body.legs, feet, strict=True):
        leg.reach(body.motion, foot.places, foot.rotations, poses)
    unroll(poses[..., ROTATION])
    body = replace(body, motion=replace(body.motion, poses=poses))
    return replace(body, slid=max(before.slid, _added_slide(before, after, body)))


def _blend(
    ends: Floats, starts: Floats, free: Flags, rate: float, nodes: list[int], poses: Floats
) -> None:
    """Writes these nodes' poses into `poses`, blended across the transition."""
    transition, (first, last) = len(ends) - 1, np.flatnonzero(free)[[0, -1]]
    first, last = min(first, transition - 1), max(last, transition) + 1
    poses[:, nodes] = spliced(ends[:, nodes], starts[:, nodes])
    parts = [
        one.reshape(len(one), -1)
        for one in (ends[first:, nodes], starts[: last - transition + 1, nodes])
    ]
    if nodes:
        blended = spread(parts[0], parts[1], free[first:last], rate).reshape(-1, len(nodes), 10)
        blended[..., ROTATION] = units(blended[..., ROTATION])
        poses[first : last + 1, nodes] = blended


def _drop(body: JoinMotion, feet: list[Footwork], cyclic: bool) -> Floats:
    """How far the hips must come down for every leg to reach its foot."""
    drops = np.zeros(body.last + 1)
    for leg, foot in zip(body.legs, feet, strict=True):
        x, y, z = (body.motion.world[:, leg.top, :3] - foot.places).T
        spare = (leg.longest(body.motion) + 1e-5) ** 2 - x * x - y * y
        drops = np.maximum(drops, z - np.sqrt(np.maximum(spare, 0)))
    drops, ease = np.minimum(drops, _DEEPEST_DROP * body.size), _EASE * body.rate
    if not cyclic:
        return envelope(drops, ease)
    return envelope(np.tile(drops[:-1], 3), ease)[body.last : 2 * body.last + 1]


def _added_slide(before: JoinMotion, after: JoinMotion, whole: JoinMotion) -> float:
    """The most that the transition adds to an ankle's or a ball's slide in any contact."""
    added = 0.0
    for number, leg in enumerate(whole.legs):
        ends, starts, paths = (leg.paths(body.motion)[..., :2] for body in (before, after, whole))
        own = np.cumsum(np.concatenate([ends[:1], steps_across(ends, starts)]), axis=0)
        for part, flags in enumerate(whole.down[:, number].T):
            for run in runs(flags):
                ways = np.array([one[run, part] - one[run.start, part] for one in (own, paths)])
                added = max(added, float(np.diff(np.linalg.norm(ways, axis=2).max(axis=1))[0]))
    return added
