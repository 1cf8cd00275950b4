"""Simple volumes that stand for a character's body, measured from its mesh."""

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import Vec, vec
from hand_puppet_nodes.rig.roles import SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin, directions, outermost

_FEWEST_POINTS = 8
_DIRECTIONS = directions(1)


class Box(msgspec.Struct, frozen=True):
    """An axis-aligned box in the world, in the rest pose. `half` is half of its size."""

    centre: Vec
    half: Vec

    def __post_init__(self) -> None:
        if min(self.half) <= 0:
            raise ValueError("a box must have a size")


class CollisionShapes(msgspec.Struct, frozen=True):
    """What keeps a character's limbs out of its body, and its body above the floor."""

    trunk: Box
    head: Box
    left_foot: Box
    arm_radius: float
    hull: list[tuple[int, Vec]] = []  # each joint's outermost points
    # The heel's skin: metres behind the ankle, and its weight on the shin.
    heel: tuple[float, float] = (0.0, 0.0)


def measure_collision_shapes(skeleton: Skeleton, skin: Skin, roles: Roles) -> CollisionShapes:
    """Measures a humanoid from its mesh, or uses human proportions where it has none."""
    hips, head, ankle = (skeleton.positions[roles[role]] for role in ("hips", "head", "leftFoot"))
    leg = skeleton.distance(roles["leftUpperLeg"], roles["leftFoot"])
    span = skeleton.distance(roles["leftUpperArm"], roles["rightUpperArm"])
    limbs = [roles[side + part] for side in SIDES for part in ("UpperArm", "UpperLeg")]
    outer = {joint for root in (*limbs, roles["head"]) for joint in skeleton.subtree(root)}
    trunk_joints = [joint for joint in skeleton.subtree(roles["hips"]) if joint not in outer]

    trunk = _box(
        skin.points_of(trunk_joints),
        Box(vec((hips + head) / 2), (0.3 * span, 0.42 * span, float(head[2] - hips[2]) / 2)),
    )
    # Shoulder pads must not make the trunk so wide that the arms start inside it.
    trunk = Box(trunk.centre, (trunk.half[0], min(trunk.half[1], 0.48 * span), trunk.half[2]))
    return CollisionShapes(
        trunk,
        _box(
            skin.points_of(skeleton.subtree(roles["head"])),
            Box(vec(head + np.array([0, 0, 0.1 * leg])), (0.12 * leg, 0.1 * leg, 0.14 * leg)),
        ),
        _box(
            _left_foot(skeleton, skin, roles, leg),
            Box(vec(ankle + np.array([0.07 * leg, 0, 0])), (0.14 * leg, 0.055 * leg, 0.05 * leg)),
        ),
        _arm_radius(skeleton, skin, roles),
        _hull(skin, skeleton.subtree(roles["hips"])),
        _heel(skeleton, skin, roles["leftFoot"]),
    )


def _heel(skeleton: Skeleton, skin: Skin, ankle: int) -> tuple[float, float]:
    foot, (x, _, height) = skeleton.subtree(ankle), skeleton.positions[ankle]
    sole = np.isin(skin.joints, foot) & (skin.points[:, 2] < 0.15 * height)
    heel = sole & (skin.points[:, 0] - x <= 0.7 * (skin.points[sole, 0].min(initial=x) - x))
    if not heel.any():
        return 0.0, 0.0
    weights = (skin.weights[heel] * ~np.isin(skin.carriers[heel], foot)).sum(axis=1)
    return round(float(x - skin.points[heel, 0].mean()), 4), round(float(weights.mean()), 2)


def _left_foot(skeleton: Skeleton, skin: Skin, roles: Roles, leg: float) -> Floats:
    """The left foot's vertices. If no bone is the foot's, the lowest vertices of the leg."""
    if len(points := skin.points_of(skeleton.subtree(roles["leftFoot"]))):
        return points
    points = skin.points_of(skeleton.subtree(roles["leftUpperLeg"]))
    return points[points[:, 2] < 0.1 * leg]


def measure_creature(skeleton: Skeleton, skin: Skin, roles: Roles) -> CollisionShapes:
    """Measures a rig that is not a humanoid. The `trunk` box encloses its whole body."""
    body = skeleton.subtree(roles["hips"])
    points = np.vstack([skeleton.positions[body], skin.points_of(body)])
    low, high = points.min(axis=0), points.max(axis=0)
    size = float((high - low).max()) or 1.0  # a lone joint has none
    whole = Box(vec((low + high) / 2), vec(np.maximum((high - low) / 2, 0.01 * size)))
    if len(points) == 1:
        whole = Box(whole.centre, (size / 2,) * 3)
    head, small = roles.get("head", roles["hips"]), (0.05 * size,) * 3
    skull = _box(skin.points_of(skeleton.subtree(head)), Box(skeleton.position(head), small))
    return CollisionShapes(whole, skull, Box(vec(low), small), 0.04 * size, _hull(skin, body))


def _hull(skin: Skin, joints: list[int]) -> list[tuple[int, Vec]]:
    hull = []
    for joint in joints:
        if len(points := skin.points[skin.joints == joint]):
            outer = points[outermost(points, _DIRECTIONS)]
            hull += [(joint, vec(point)) for point in outer.round(5)]
    return hull


def _box(points: Floats, typical: Box) -> Box:
    if len(points) < _FEWEST_POINTS:
        return typical
    low, high = np.percentile(points, [1, 99], axis=0)
    return Box(vec((low + high) / 2), vec(np.maximum((high - low) / 2, 0.2 * min(typical.half))))


def _arm_radius(skeleton: Skeleton, skin: Skin, roles: Roles) -> float:
    elbow, wrist = skeleton.positions[[roles["leftLowerArm"], roles["leftHand"]]]
    forearm = float(np.linalg.norm(wrist - elbow))
    points = skin.points_of([roles["leftLowerArm"]])
    if len(points) < _FEWEST_POINTS:
        return 0.14 * forearm
    radii = np.linalg.norm(np.cross(points - elbow, (wrist - elbow) / forearm), axis=1)
    return min(float(np.median(radii)), 0.35 * forearm)
