"""Converting between local poses and motions, to reduce them to keys or to change character."""

from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.rotations import unroll
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.keys.curves import Curves, CurveShape, Part
from hand_puppet_nodes.motion.motion import JOINT, ROTATION, TRANSLATION, UNMOVED, Motion
from hand_puppet_nodes.motion.retargeting.figure import Figure
from hand_puppet_nodes.motion.retargeting.matching import match
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.anatomy import keys_carry_over, namesakes
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.key import FITTED, LINEAR, Key
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.posing.planting import planted
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.rig import Rig

# At each end of the cubic through four evenly spaced points.
_END_SLOPES = np.array([[-5.5, 9, -4.5, 1], [-1, 4.5, -9, 5.5]])


def motion_of(rig: Rig, times: Floats, local_poses: Floats) -> Motion:
    """Local poses as a motion. Its nodes have no rest rotation, so their values are the same."""
    skeleton, hips = rig.skeleton, rig.roles["hips"]
    origins = np.vstack([skeleton.positions, np.zeros(3)])[skeleton.parents]
    rest = np.tile(UNMOVED, (len(origins), 1))
    rest[:, TRANSLATION] = skeleton.positions - origins
    poses = np.tile(rest.astype(np.float32), (len(times), 1, 1))
    poses[..., ROTATION], poses[:, hips, TRANSLATION] = (
        local_poses[:, :-1],
        local_poses[:, -1, :3] - origins[hips],
    )
    unroll(poses[..., ROTATION])
    kinds = np.full(len(rest), JOINT)
    return Motion(skeleton.names, skeleton.parents, kinds, np.eye(4), rest, times, poses)


def motion_to_key(rig: Rig, local_poses: Floats, fps: float) -> Motion:
    """The motion to reduce to keys. A prop gets three corner nodes, so that its rotation counts."""
    skeleton, count, box = rig.skeleton, len(rig.skeleton.names), rig.collision_shapes.trunk
    for axis in np.diag(np.add(np.abs(box.centre), box.half)) if count == 1 else ():
        skeleton = skeleton.extended(f"corner {axis}", 0, axis)
    rows = np.insert(local_poses, [count] * (len(skeleton.names) - count), IDENTITY, axis=1)
    return motion_of(replace(rig, skeleton=skeleton), np.arange(len(rows)) / fps, rows)


def timeline_of(rig: Rig, motion: Motion, curves: Curves, fps: float) -> Timeline:
    """A timeline of the keys that were fitted to a motion from `motion_of`."""
    hips, keys = rig.roles["hips"], []

    def rows(values: Floats) -> Floats:
        return np.vstack(
            [values[: len(rig.skeleton.names), ROTATION], np.append(values[hips, TRANSLATION], 0)]
        )

    count = len(rig.skeleton.names)
    parts = curves.leaves or [Part("", [*range(count)], curves)]
    places = [{frame: at for at, frame in enumerate(one.curves.frames.tolist())} for one in parts]
    for frame in curves.frames.tolist():
        local_pose = rows(motion.poses[frame])
        local_pose[-1, :3] = motion.world[frame, hips, :3]
        held, slopes = np.zeros(count + 1, bool), np.zeros((2, *local_pose.shape))
        for (_, nodes, own), place in zip(parts, places, strict=True):
            if frame in place:
                mine = [node for node in nodes if node < count] + [count] * (hips in nodes)
                held[mine] = True
                if own.slopes is not None:
                    slopes[:, mine] = [rows(side[place[frame]])[mine] / fps for side in own.slopes]
        key = Key(round(motion.times[frame] * fps), local_pose, held, LINEAR)
        if curves.shape is CurveShape.CUBIC:
            key = replace(key, interpolation=FITTED, slopes=slopes)
        keys.append(key)
    return Timeline(rig, tuple(keys), fps, max(keys[-1].frame, 1))


def refitted(timeline: Timeline, was: Body, body: Body) -> Timeline:
    """Retargets a timeline to another character, keeping planted feet and the curves' shapes."""
    old, new = was.rig, body.rig
    if not (old.is_humanoid and new.is_humanoid):
        return _keys_by_name(timeline, was, body)
    player, curved = Player(timeline, was), {}
    is_cubic = any(key.slopes is not None for key in timeline.keys)
    for key, following in pairwise(timeline.keys if is_cubic else ()):
        curved[key.frame] = np.linspace(key.frame, following.frame, 4).tolist()
    frames = sorted({*player.frames, *chain(*curved.values())})
    times, befores = np.array(frames) / timeline.fps, np.array([*map(player.local_pose, frames)])
    afters = planted(was, befores, body, _matched(old, body, times, befores), times)
    unroll(afters[:, :-1])
    at = dict(zip(frames, afters, strict=True))
    slopes = {frame: np.zeros((2, *afters[0].shape)) for frame in player.frames}
    for first, *inner, last in curved.values():
        points = np.array([at[frame] for frame in (first, *inner, last)])
        slopes[first][1], slopes[last][0] = np.tensordot(_END_SLOPES, points, 1) / (last - first)
    twins = _same_roles(old, new)
    sources = [
        next((twins[j] for j in new.skeleton.lineage(joint)[::-1] if j in twins), -1)
        for joint in range(len(new.skeleton.names))
    ]
    keys = [
        replace(
            key,
            local_pose=at[key.frame],
            rows=key.rows[[*sources, -1]],
            kinds=None if key.kinds is None else key.kinds[[*sources, -1]],
            slopes=slopes[key.frame] if slopes[key.frame].any() else None,
        )
        for key in timeline.keys
    ]
    pins = frozenset(joint for joint, twin in twins.items() if twin in timeline.pins)
    return replace(timeline, rig=new, keys=tuple(keys), pins=pins)


def _keys_by_name(timeline: Timeline, was: Body, body: Body) -> Timeline:
    old, new = was.rig, body.rig
    if not keys_carry_over(old, new):
        return Timeline.new(new, timeline.fps, timeline.length)
    twins = namesakes(old, new)
    player, keys = Player(timeline, was), []
    for key in timeline.keys:
        local_pose = by_name(old, new, player.local_pose(key.frame)[None])[0]
        key = player.key(key.frame, player.blended(key.frame), timeline.keys[0].rows)
        slopes = _slopes_by(twins, key, old, new)
        local_pose, rows = floor.grounded(body, local_pose), np.ones(len(local_pose), bool)
        key = replace(key, kinds=_kinds_by(twins, key, new))
        keys.append(replace(key, local_pose=local_pose, rows=rows, slopes=slopes))
    return replace(timeline, rig=new, keys=tuple(keys), pins=frozenset())


def _matched(old: Rig, body: Body, times: Floats, local_poses: Floats) -> Floats:
    """Local poses for `body` whose bones point as the old rig's did."""
    new, motion = body.rig, motion_of(old, times, local_poses)
    skeleton = replace(old.skeleton, rotations=motion.rest[:, ROTATION])
    actor = MocapActor(motion, old.roles, skeleton, np.zeros((len(times), 3)))
    figure = Figure(new, body.skin, len(times))
    match(actor, figure)
    figure.move_pelvis_to(new.leg_length / old.leg_length * actor.pelvis)
    return local_poses_of(new, figure.poses()).astype(float)


def offsets_refitted(timeline: Timeline, new: Rig) -> Timeline:
    """Retargets additive keys, by role or else by name. They ignore the floor."""
    old, keys = timeline.rig, []
    twins = _same_roles(old, new) if old.is_humanoid and new.is_humanoid else namesakes(old, new)
    for key in timeline.keys:
        local_pose, rows = at_rest(new), np.ones(len(new.skeleton.names) + 1, bool)
        local_pose[[*twins]] = key.local_pose[[*twins.values()]]
        local_pose[-1] += (key.local_pose[-1] - at_rest(old)[-1]) * new.stature / old.stature
        rows[[*twins, -1]] = key.rows[[*twins.values(), -1]]
        slopes, kinds = _slopes_by(twins, key, old, new), _kinds_by(twins, key, new)
        keys.append(replace(key, local_pose=local_pose, rows=rows, slopes=slopes, kinds=kinds))
    return replace(timeline, rig=new, keys=tuple(keys), pins=frozenset())


def _same_roles(old: Rig, new: Rig) -> dict[int, int]:
    """Maps each of the new rig's joints to the old rig's joint with the same role."""
    return {joint: old.roles[role] for role, joint in new.roles.items() if role in old.roles}


def _slopes_by(twins: dict[int, int], key: Key, old: Rig, new: Rig) -> Floats | None:
    if key.slopes is None:
        return None
    slopes = np.zeros((2, len(new.skeleton.names) + 1, 4))
    slopes[:, [*twins]] = key.slopes[:, [*twins.values()]]
    slopes[:, -1] = key.slopes[:, -1] * new.stature / old.stature
    return slopes


def _kinds_by(twins: dict[int, int], key: Key, new: Rig) -> Indices | None:
    sources = [twins.get(row, -1) for row in range(len(new.skeleton.names) + 1)]
    return None if key.kinds is None else key.kinds[sources]


def by_name(old: Rig, new: Rig, local_poses: Floats) -> Floats:
    """Local poses for another rig. Joints of the same name keep their rotations; others rest."""
    twins, moved = namesakes(old, new), np.tile(at_rest(new).astype("f"), (len(local_poses), 1, 1))
    moved[:, [*twins]] = local_poses[:, [*twins.values()]]
    moved[:, -1] += (local_poses[:, -1] - at_rest(old)[-1]) * new.stature / old.stature
    return moved
