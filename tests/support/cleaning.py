"""Real clips for the clean-up tests, with ways to spoil and to measure them."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

import hand_puppet_nodes as puppet
from hand_puppet_nodes._api.values import reapplied
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION
from hand_puppet_nodes.pipeline.applying import apply_clip
from tests.support.data import data_file

WALK, FOX = "bvh/cmu_12_01_walk.bvh", "rigs/fox.glb"
ARM = ("leftUpperArm", "leftLowerArm", "leftHand")


@cache
def clip(name=WALK, **reading):
    return puppet.read_clip(data_file(name), **reading)


def at(one, role):
    return one.positions[:, one.joints.index(one.roles[role])]


def poses(one):
    return one._motion.poses


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1)


def spoilt(one, rotations=(), offsets=()):
    """With degrees about its own axes added to some joints, and metres to others' places."""
    new = poses(one).copy()
    for role, degrees in dict(rotations).items():
        node = one._motion.names.index(one.roles[role])
        rotation = Rotation.from_quat(new[:, node, ROTATION]) * Rotation.from_rotvec(
            degrees, degrees=True
        )
        new[:, node, ROTATION] = rotation.as_quat()
    for role, metres in dict(offsets).items():
        new[:, one._motion.names.index(one.roles[role]), TRANSLATION] += metres[:, [1, 2, 0]]
    footage = replace(one._applied.footage, motion=replace(one._motion, poses=new))
    opened = replace(one._opened, footage=footage, calibrated=False)
    return reapplied(one, apply_clip(opened, None, {}), [])


def during(one, start, end):
    return (one.times > start) & (one.times < end)


def noisy(one, roles, start=-1, end=99):
    random, inside = np.random.default_rng(1), during(one, start, end)[:, None]
    return spoilt(one, {role: random.normal(0, 2, (len(inside), 3)) * inside for role in roles})


def bump(one, start, end, way):
    weights = np.sin(np.pi * np.clip((one.times - start) / (end - start), 0, 1)) ** 2
    return np.outer(weights, way)


def slide(one):
    return one._applied.slide(one._motion)
