"""A pose as a stick figure, for the library."""

import math
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.posing.blending import heading
from hand_puppet_nodes.posing.body import Body

# X, y of both ends in a square of 100; then the side: -1 right, 1 left or 0.
Stroke = tuple[int, int, int, int, int]

_VIEW = math.radians(35)  # from its front, so that depth shows too
_MOST_STROKES, _SHORTEST = 40, 2


def thumbnail(body: Body, local_pose: Floats) -> tuple[Stroke, ...]:
    """A pose's strokes, farthest first. A stroke whose ends coincide is the head."""
    rig, anatomy, world = body.rig, body.anatomy, body.placed(local_pose)[:, :3]
    angle = heading(body, local_pose) + _VIEW
    cos, sin = math.cos(angle), math.sin(angle)
    view = world @ np.array([[-sin, 0, cos], [cos, 0, sin], [0, -1, 0]])
    low, high = view[anatomy.joints, :2].min(axis=0), view[anatomy.joints, :2].max(axis=0)
    scale = 82 / max(*(high - low), 0.8 * rig.stature, 1e-6)
    flat = np.rint(50 + (view[:, :2] - (low + high) / 2) * scale).astype(int).tolist()
    shown = {*rig.roles.values()} if rig.is_humanoid else {*anatomy.joints}
    bones = [
        (next(one for one in rig.skeleton.lineage(joint)[-2::-1] if one in shown), joint)
        for joint in anatomy.joints[1:]
        if joint in shown
    ]
    lengths = {bone: math.dist(*(flat[end] for end in bone)) for bone in bones}
    bones = sorted(bones, key=lambda bone: -lengths[bone])[:_MOST_STROKES]
    bones = [bone for bone in bones if lengths[bone] >= _SHORTEST]
    bones += [(anatomy.head, anatomy.head)] * rig.is_humanoid
    sides = np.sign(rig.skeleton.positions[:, 1] - rig.skeleton.positions[anatomy.twins, 1])
    bones.sort(key=lambda bone: view[[*bone], 2].sum())
    return tuple(cast(Stroke, (*flat[a], *flat[b], int(sides[b]))) for a, b in bones)
