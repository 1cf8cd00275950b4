"""Forward kinematics for any tree of nodes, on four frames at once.

A `pose` here is (n, 10, LANES): each node's local transform, with a lane for each frame. Its
`matrices` are (n + 1, 12, LANES): each node's three world axes and its position, and last those of
the roots' space. A character's id is a checksum of these numbers, so they must not change by a bit.
"""

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    Indices,
    allocates_nothing,
    inlines_calls,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.lanes import (
    LANES,
    Lanes,
    across,
    greater,
    greatest,
    if_above,
    load,
    load_three,
    numbers,
    root,
    rows_from,
    store,
    store_three,
)
from hand_puppet_nodes.geometry.quaternions import Quat, from_axes, put_quat
from hand_puppet_nodes.geometry.vectors import Vec, add, cross, dot, moved, scale

POSITION = 9  # the first row of it in a node's matrix


def room_for(space: Floats, pose: Floats) -> tuple[Floats, Floats]:
    """This (n, 10) pose in every lane, and matrices for `place` to fill."""
    matrices = np.empty((len(pose) + 1, 12, LANES))
    matrices[-1] = space[:3].T.reshape(12, 1)
    return np.repeat(np.asarray(pose, float)[..., None], LANES, axis=2), matrices


def world_matrices(parents: Indices, space: Floats, pose: Floats) -> Floats:
    """(n + 1, 4, 3): the `matrices` of one (n, 10) pose."""
    pose, matrices = room_for(space, pose)
    _place(parents, pose, matrices)
    return matrices[..., 0].reshape(-1, 4, 3)


def world_poses(parents: Indices, space: Floats, poses: Floats) -> Floats:
    """(frames, n, 7) float32: each node's position and rotation in the world."""
    world = np.empty((*poses.shape[:2], 7), np.float32)
    room = room_for(space, np.zeros(poses.shape[1:]))
    _place_all(parents, np.ascontiguousarray(poses, np.float32), *room, world)
    return world


@portable
def place(parents: Indices, pose: Floats, matrices: Floats) -> None:
    for node in range(len(parents)):
        local, above, own = pose[node], matrices[parents[node]], matrices[node]
        axes = load_three(above, 0), load_three(above, 3), load_three(above, 6)
        a, b, c, w = _normalised((load(local, 3), load(local, 4), load(local, 5), load(local, 6)))
        aa, bb, cc = 2 * a * a, 2 * b * b, 2 * c * c
        ab, ac, bc, wa, wb, wc = 2 * a * b, 2 * a * c, 2 * b * c, 2 * w * a, 2 * w * b, 2 * w * c
        store_three(own, 0, _mixed(axes, scale((1.0 - bb - cc, wc + ab, ac - wb), load(local, 7))))
        store_three(own, 3, _mixed(axes, scale((ab - wc, 1.0 - cc - aa, wa + bc), load(local, 8))))
        store_three(own, 6, _mixed(axes, scale((wb + ac, bc - wa, 1.0 - aa - bb), load(local, 9))))
        position = add(load_three(above, POSITION), _mixed(axes, load_three(local, 0)))
        store_three(own, POSITION, position)


@portable
def place_frames(
    parents: Indices, poses: Floats, first: int, pose: Floats, matrices: Floats
) -> None:
    """Places four frames of (frames, n, 10) poses. Any lane past the end repeats the last frame."""
    frames = rows_from(first, 1, len(poses) - 1)
    for node in range(len(parents)):
        for column in range(10):
            store(pose[node], column, across(poses, frames, node, column))
    place(parents, pose, matrices)


@portable
def _mixed(axes: tuple[Vec, Vec, Vec], weights: Vec) -> Vec:
    x, y, z = axes
    return add(add(scale(x, weights[0]), scale(y, weights[1])), scale(z, weights[2]))


@portable
def _normalised(q: Quat) -> Quat:
    x, y, z, w = q
    norm = root(x * x + y * y + z * z + w * w)
    return (
        if_above(norm, 1e-12, x / norm, 0.0),
        if_above(norm, 1e-12, y / norm, 0.0),
        if_above(norm, 1e-12, z / norm, 0.0),
        if_above(norm, 1e-12, w / norm, 1.0),
    )


@kernel
@allocates_nothing
def _place(parents: Indices, pose: Floats, matrices: Floats) -> None:
    place(parents, pose, matrices)


@kernel
@allocates_nothing
@inlines_calls
def _place_all(
    parents: Indices, poses: Floats, pose: Floats, matrices: Floats, world: Floats
) -> None:
    for first in range(0, len(poses), LANES):
        place_frames(parents, poses, first, pose, matrices)
        for node in range(len(parents)):
            own = matrices[node]
            x, y, z = load_three(own, 0), load_three(own, 3), load_three(own, 6)
            mirror = if_above(0.0, dot(cross(x, y), z), -1.0, 1.0)
            x, z = scale(x, mirror), scale(z, mirror)
            rotation, is_sound = _rotation(x, z)
            store_three(pose[node], 0, (rotation[0], rotation[1], rotation[2]))
            store(pose[node], 3, rotation[3])
            for lane in range(min(LANES, len(poses) - first)):
                row = world[first + lane, node]
                for column in range(3):
                    row[column] = own[POSITION + column, lane]
                for column in range(4):
                    row[3 + column] = pose[node, column, lane]
                if not is_sound:
                    put_quat(row[3:], from_axes(_lane(x, lane), _lane(z, lane)))


@portable
def _rotation(x_axis: Vec, z_hint: Vec) -> tuple[Quat, bool]:
    """`from_axes` in lanes, and whether that holds. It does not if a scale has flattened them."""
    x_length = root(dot(x_axis, x_axis))
    x = scale(x_axis, 1.0 / x_length)
    z = moved(z_hint, x, -dot(z_hint, x))
    z_length = root(dot(z, z))
    z = scale(z, 1.0 / z_length)
    y = cross(z, x)
    by_w = (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2])
    by_x = (1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1])
    by_y = (x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2])
    by_z = (x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0])
    q = _chosen(greater(y[1], z[2]), x[0], _chosen(z[2], y[1], by_z, by_y), by_x)
    faults = if_above(x_length, 1e-12, if_above(z_length, 1e-9, 0.0, 1.0), 1.0)
    return _normalised(_chosen(x[0] + y[1] + z[2], 0.0, by_w, q)), not greatest(faults)


@portable
def _chosen(a: Lanes, b: Lanes, then: Quat, otherwise: Quat) -> Quat:
    return (
        if_above(a, b, then[0], otherwise[0]),
        if_above(a, b, then[1], otherwise[1]),
        if_above(a, b, then[2], otherwise[2]),
        if_above(a, b, then[3], otherwise[3]),
    )


@portable
def _lane(vector: Vec, lane: int) -> Vec:
    return numbers(vector[0])[lane], numbers(vector[1])[lane], numbers(vector[2])[lane]
