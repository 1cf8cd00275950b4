"""Strips and tracks, played with real motion capture."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.evaluate import frames_between
from hand_puppet_nodes.shot.model import frame_rate
from hand_puppet_nodes.shot.sources import Samples
from tests.support.stage import Built, actor_rig, mocap, still

RATE = 120


def times(first, last):
    return np.arange(round(first * RATE), round(last * RATE) + 1) / RATE


def slide(paths, rig):
    """The farthest that a foot moves along the floor while it is as low as when it stands."""
    worst, rest = 0.0, rig.rig.skeleton.positions
    for leg in (limb for limb in rig.body.anatomy.limbs if limb.is_leg):
        points = [leg.end, leg.end if leg.toes is None else leg.toes]
        flat = (paths[:, points, 2] < rest[points, 2] + 0.004 * rig.rig.leg_length).all(axis=1)
        worst = max(
            [worst, *(np.ptp(paths[run][:, points, :2], axis=0).max() for run in runs(flat))]
        )
    return worst


def fastest(paths):
    return np.linalg.norm(np.diff(paths[..., :3], axis=0), axis=-1).max() * RATE


def test_trim_speed_and_repeats_choose_the_time_in_the_source():
    built, walk = Built(), mocap()
    actor = built.actor()
    strip = built.strip(
        actor, walk, 2.0, first=1.0, last=3.0, speed=2.0, repeats=2.5, follows=False
    )
    built.track(actor, strip)
    assert built.shot.end == 4.5
    for seconds, source in [
        (0, 1),
        (2, 1),
        (2.25, 1.5),
        (3.25, 1.5),
        (4.25, 1.5),
        (4.5, 2),
        (9, 2),
    ]:
        assert built.local_poses(actor, [seconds])[0] == pytest.approx(walk.local_pose(source))


@pytest.mark.parametrize("name", ["mannequin", "kaykit_knight.glb"])
@pytest.mark.parametrize("overlap", [0.0, 0.3, 0.8])
@pytest.mark.parametrize(
    "files",
    [
        ("cmu_12_01_walk.bvh", "cmu_12_01_walk.bvh"),
        ("bandai_walk_turn_left.bvh", "cmu_12_01_walk.bvh"),
        ("cmu_12_01_walk.bvh", "bandai_walk_turn_left.bvh"),
    ],
)
def test_a_strip_goes_on_from_a_travelling_one_with_no_jump_and_no_slide(name, overlap, files):
    built, rig, clips = Built(), actor_rig(name), [mocap(file, name) for file in files]
    actor = built.actor(name)
    first = built.strip(actor, clips[0], last=2.9)
    built.track(actor, first, built.strip(actor, clips[1], 2.9 - overlap))
    paths = built.paths(times(1.5, 4.5))[actor]
    alone = [np.array([rig.body.placed(one.local_pose(t)) for t in times(0, 3)]) for one in clips]
    assert fastest(paths) < 2 * max(map(fastest, alone))
    assert slide(paths, rig) < max(slide(one, rig) for one in alone) + 0.004
    assert (
        np.linalg.norm(paths[-1, rig.hips, :2] - paths[0, rig.hips, :2]) > 1.5 * rig.rig.leg_length
    )


def test_a_foot_that_stands_elsewhere_takes_a_step():
    built, rig = Built(), actor_rig("mannequin")
    actor, wide, leg = built.actor(), rig.standing.copy(), rig.body.anatomy.limbs[0]
    wide[-1, 2] -= 0.04
    for limb, offset in zip(rig.body.anatomy.limbs[:2], (0.15, 0.0), strict=True):
        foot = rig.body.placed(rig.standing)[limb.end]
        rig.body.put(wide, limb, (foot[0], foot[1] + offset, foot[2]), tuple(foot[3:]))
    built.track(
        actor, built.strip(actor, still(rig.standing)), built.strip(actor, still(wide), 1.5)
    )
    paths = built.paths(times(1, 3))[actor]
    feet = paths[:, [limb.end for limb in rig.body.anatomy.limbs[:2]]]
    assert np.ptp(feet[..., 1], axis=0).max() == pytest.approx(0.15, abs=0.002)
    assert np.ptp(feet[..., 2], axis=0).max() > 0.03
    assert slide(paths, rig) < 0.001
    assert paths[:, leg.end, 2].min() > paths[0, leg.end, 2] - 1e-3


def test_a_repeated_walk_keeps_going_straight_and_a_far_repeat_is_found_at_once():
    built, rig = Built(), actor_rig("mannequin")
    actor = built.actor()
    built.track(actor, built.strip(actor, mocap(), first=1.0, last=3.4, repeats=1000))
    paths = built.paths(times(1, 6))[actor]
    assert (fastest(paths) < 6, slide(paths, rig) < 0.006) == (True, True)
    hips = built.paths([1.5, 3.9, 1.5 + 999 * 2.4])[actor][:, rig.hips, :2]
    assert hips[2] - hips[0] == pytest.approx(999 * (hips[1] - hips[0]), abs=0.01)


@pytest.mark.parametrize("repeats", [1, 2.5])
def test_a_split_strip_plays_as_it_did(repeats):
    built = Built()
    actor = built.actor()
    strip = built.strip(actor, mocap(), 0.5, first=0.3, last=2.7, repeats=repeats, speed=1.2)
    track, moments = built.track(actor, strip), np.linspace(0, strip.end + 1, 200)
    whole = built.paths(moments)[actor]
    built.set_track(actor, track := edits.split(track, strip, strip.end - 1.9, 99))
    assert len(track.strips) == 2
    assert built.paths(moments)[actor][..., :3] == pytest.approx(whole[..., :3], abs=1e-4)


def test_a_mirrored_strip_is_the_mirror_image():
    built, rig = Built(), actor_rig("mannequin")
    actors = [built.actor(), built.actor()]
    for actor, mirror in zip(actors, (False, True), strict=True):
        built.track(actor, built.strip(actor, mocap(), mirror=mirror))
    plain, image = built.paths([0.5, 2.0]).values()
    assert image[:, rig.body.anatomy.twins, :3] == pytest.approx(
        plain[..., :3] * (1, -1, 1), abs=1e-5
    )


def test_masks_weights_mute_solo_and_additive_tracks():
    built, rig, walk = Built(), actor_rig("mannequin"), mocap()
    actor, head, nod = built.actor(), rig.rig.roles["head"], rig.standing.copy()
    nod[head] = Rotation.from_euler("y", 40, degrees=True).as_quat()
    built.track(actor, built.strip(actor, walk))
    top = built.track(actor, built.strip(actor, still(nod), 1.0), parts=("head",))
    own = walk.local_pose(2.0)

    def shown(seconds=2.0, **changes):
        built.set_track(actor, replace(top, **changes))
        return built.local_poses(actor, [seconds])[0]

    def degrees(a, b):
        return np.degrees(
            (Rotation.from_quat(a[head]).inv() * Rotation.from_quat(b[head])).magnitude()
        )

    assert np.array_equal(shown()[~rig.mask(("head",))], own[~rig.mask(("head",))])
    assert degrees(shown(), nod) < 1e-3
    assert degrees(shown(weight=0.25), own) == pytest.approx(degrees(nod, own) / 4, abs=1e-3)
    assert np.array_equal(shown(muted=True), own)
    assert np.array_equal(shown(0.5), walk.local_pose(0.5))
    assert shown(solo=True) == pytest.approx(nod, abs=1e-6)
    nodding = Samples(np.array([0.0, 2.0]), np.array([rig.standing, nod], np.float32))
    strips = (built.strip(actor, nodding),)
    added = shown(additive=True, strips=strips, parts=("body",))
    assert degrees(added, own) == pytest.approx(degrees(nod, rig.standing), abs=1e-3)
    assert added[-1] == pytest.approx(own[-1])


def test_what_cannot_be_played_and_what_is_past_a_limit_is_refused():
    built = Built()
    actor, pose = built.actor(), still(actor_rig("mannequin").standing)
    for strips, message in [
        ([(0, {"repeats": 3}), (1, {})], "wholly inside"),
        ([(0, {}), (1, {}), (1.5, {})], "three strips would overlap at 1.50 s"),
        ([(0, {"repeats": 2000})], "at most 60 minutes"),
        ([(2 * n, {}) for n in range(1001)], "at most 1,000 strips"),
    ]:
        with pytest.raises(PuppetError, match=message):
            built.track(actor, *(built.strip(actor, pose, start, **how) for start, how in strips))
    for fill, message in [(lambda: built.track(actor), "32 tracks"), (built.actor, "32 actors")]:
        with pytest.raises(PuppetError, match=message):
            [fill() for _ in range(33)]


def test_televisions_rates_are_exact():
    assert frames_between(0, 1001, 29.97)[-1] == 1001
    assert [str(frame_rate(fps)) for fps in (23.976, 24, 12.5)] == ["24000/1001", "24", "25/2"]
