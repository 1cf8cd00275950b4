"""Fitted keys of a real walk, retimed in each way that the timeline offers."""

from functools import cache

import numpy as np
import pytest

from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.clips import open_clip
from hand_puppet_nodes.pipeline.timelines import keyed_timeline
from tests.support.data import character, data_file
from tests.support.posing import Animator


@cache
def walk():
    hero, opened = (
        character("mannequin"),
        open_clip(data_file("bvh/cmu_12_01_walk.bvh"), Reading(), end=4.25),
    )
    return keyed_timeline(hero, apply_clip(opened, hero, {}), Keying(curves="cubic"), 24, id)


def local_poses(animator, frames):
    return np.array([animator.player.blended(frame) for frame in frames])


def backwards_mm(animator):
    hips = local_poses(animator, np.arange(0, animator.timeline.length, 0.25))[:, -1, :2]
    ahead = hips @ (hips[-1] - hips[0]) / np.linalg.norm(hips[-1] - hips[0])
    return 1000 * (np.maximum.accumulate(ahead) - ahead).max()


def key_at(animator, frame, parts=()):
    animator.seek(frame)
    animator.key(animator.joints(*parts))


@pytest.mark.parametrize(
    "change",
    [
        lambda one, frames: one.moved(frames[10:], 48, copy=False),
        lambda one, frames: one.moved(frames[10:], 48, copy=False).deleted(frames[2:10]),
        lambda one, frames: one.moved(frames[-1:], 24, copy=True),
        lambda one, frames: one.deleted(frames[1:-1]).lasting(40, stretch=True),
    ],
)
def test_retimed_keys_never_send_the_hips_backwards(change):
    animator = Animator(timeline=walk())
    animator.edit("", lambda one: change(one, animator.player.frames))
    assert backwards_mm(animator) < 1


@pytest.mark.parametrize("parts", [(), ("hips",)])
def test_a_key_past_the_end_holds_the_last_pose(parts):
    animator = Animator(timeline=walk().lasting(8, stretch=False))
    last = animator.player.frames[-1]
    key_at(animator, last + 48, parts)
    assert np.ptp(local_poses(animator, range(last, last + 49)), axis=0).max() < 1e-4


def test_a_key_that_is_inserted_leaves_the_path_as_it_was():
    animator, frames = Animator(timeline=walk()), np.arange(0, 100, 0.5)
    before, keys = local_poses(animator, frames), animator.player.frames
    key_at(animator, keys[np.diff(keys).argmax()] + 2)
    assert len(animator.player.frames) == len(keys) + 1
    assert local_poses(animator, frames) == pytest.approx(before, abs=3e-3)


@pytest.mark.parametrize(
    "change",
    [
        lambda one: one.lasting(1.37 * one.length / one.fps, stretch=True),
        lambda one: one.at_rate(31),
        lambda one: one.moved([key.frame for key in one.keys[5:]], 17, copy=False),
    ],
)
def test_a_span_keeps_its_path_whatever_its_new_length(change):
    paths = []
    for timeline in (walk(), change(walk())):
        frames = [key.frame for key in timeline.keys]
        thirds = np.interp(np.arange(0, len(frames) - 1, 1 / 3), range(len(frames)), frames)
        paths.append(local_poses(Animator(timeline=timeline), thirds))
    assert paths[1] == pytest.approx(paths[0], abs=1e-6)
