"""Measures of a walk, from its joints and its skin alone."""

import numpy as np
from scipy.spatial.transform import Rotation


def matrices(rig, poses):
    """(frames, joints, 3, 4): from the rest pose to each frame."""
    world = []
    for joint, parent in enumerate(rig.skeleton.parents):
        own = Rotation.from_quat(poses[:, joint, 3:]).as_matrix()
        world.append(world[parent] @ own if parent >= 0 else own)
    rest = Rotation.from_quat(rig.skeleton.rotations).as_matrix()
    rotations = np.stack(world, axis=1) @ rest.transpose(0, 2, 1)
    translations = poses[..., :3, None] - rotations @ rig.skeleton.positions[..., None]
    return np.concatenate([rotations, translations], axis=3)


def soles(character, moves, most=150, bound=0.0):
    """For each foot, (frames, points, 3) of the skin that is `bound` to it by over that share."""
    skin, rig = character.skin, character.rig
    for ankle in rig.pair("Foot"):
        influence = (np.isin(skin.carriers, rig.skeleton.subtree(ankle)) * skin.weights).sum(axis=1)
        own = np.flatnonzero(influence > bound)
        own = own[skin.points[own, 2] < 0.5 * rig.skeleton.positions[ankle, 2]]
        own = own[:: len(own) // most + 1]
        points, placed = np.insert(skin.points[own], 3, 1, axis=1), 0
        for carriers, weights in zip(skin.carriers[own].T, skin.weights[own].T, strict=True):
            placed += np.einsum("fvij,vj->fvi", moves[:, carriers], points * weights[:, None])
        yield placed


def contact_slide(sole, touching=0.002):
    """The farthest that the lowest point slips in one contact, though that point may change."""
    frames, lowest = np.arange(len(sole) - 1), sole[..., 2].argmin(axis=1)[:-1]
    before, after = sole[frames, lowest], sole[frames + 1, lowest]
    down = np.maximum(before[:, 2], after[:, 2]) < sole[0, :, 2].min() + touching
    edges = np.flatnonzero(np.diff(np.r_[0, down, 0])).reshape(-1, 2)
    slips = (after - before)[:, :2]
    return max(np.linalg.norm(slips[a:b].cumsum(axis=0), axis=1).max() for a, b in edges)


def knee_angles(rig, poses):
    """(frames, 2) degrees from straight."""
    hip, knee, ankle = (poses[:, rig.pair(part), :3] for part in ("UpperLeg", "LowerLeg", "Foot"))
    thigh, shin = knee - hip, ankle - knee
    return np.degrees(
        np.arctan2(np.linalg.norm(np.cross(thigh, shin), axis=2), (thigh * shin).sum(axis=2))
    )


def leg_gap(rig, poses, moves):
    """The least distance between the middle lines of the legs, from mid-thigh to the toes' tips."""
    box, lines = rig.collision_shapes.left_foot, []
    for side in (0, 1):
        joints = [rig.pair(part)[side] for part in ("UpperLeg", "LowerLeg", "Foot")]
        hip, knee, ankle = (poses[:, joint, :3] for joint in joints)
        y = rig.skeleton.positions[joints[2], 1]
        heel, tip = (
            moves[:, joints[2]] @ (box.centre[0] + way * box.half[0], y, box.centre[2], 1)
            for way in (-1, 1)
        )
        bones = (((hip + knee) / 2, knee), (knee, ankle), (heel, tip))
        lines.append(np.concatenate([np.linspace(a, b, 7, axis=1) for a, b in bones], axis=1))
    return np.linalg.norm(lines[0][:, :, None] - lines[1][:, None], axis=3).min()


def headings(rig, moves):
    forward = moves[:, rig.roles["hips"], :, 0]
    return np.unwrap(np.arctan2(forward[:, 1], forward[:, 0]))
