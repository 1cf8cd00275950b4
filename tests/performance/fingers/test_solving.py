"""Against the real takes, and against the truth where markers are put on Leap's hands."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import signal

from hand_puppet_nodes.performance.fingers.anatomy import COUPLING, LEAST, MOST, USUAL
from hand_puppet_nodes.performance.fingers.cleaning import LowPass, cleaned
from hand_puppet_nodes.performance.fingers.cluster import into
from hand_puppet_nodes.performance.fingers.markers import ROLES, HandMap, MarkerFrame, MarkerTake
from hand_puppet_nodes.performance.fingers.paper import solve_as_published
from hand_puppet_nodes.performance.fingers.reconstruction import Reconstruction
from hand_puppet_nodes.performance.fingers.sets import SETS
from hand_puppet_nodes.performance.fingers.settings import Reconstructing, Solving
from hand_puppet_nodes.performance.fingers.shape import posed
from hand_puppet_nodes.performance.fingers.solver import FingerSolver
from hand_puppet_nodes.performance.hands.frame import Side
from tests.support.markers import CHAINS, errors, marked, real_take, wearing


@cache
def reconstruction(name):
    return Reconstruction(real_take(name), None, Reconstructing())


def misses(take, solved):
    """Millimetres, for each marker in the frames in which its finger's tip shows."""
    apart = 1000 * np.linalg.norm(solved.markers - take.captured, axis=3)
    return np.where(np.isnan(apart[..., 3:]), np.nan, apart)


def bends(chains):
    """Degrees at both hinges, from positions alone."""
    bones = np.diff(chains, axis=2)
    bones /= np.linalg.norm(bones, axis=3, keepdims=True)
    return np.degrees(np.arccos((bones[:, :, 1:] * bones[:, :, :-1]).sum(axis=3).clip(-1, 1)))


def fastest(chains):
    return abs(np.diff(bends(chains), axis=0)).max()


@pytest.mark.parametrize("name", ["guitar", "glove"])
def test_tips_are_met_within_human_limits_and_without_pops(name):
    solved = (take := reconstruction(name)).solved("6f-2t", "fitted")
    assert np.nanmedian(misses(take, solved)[..., 3], axis=0).max() < 3
    assert bends(solved.joints[:, CHAINS]).max() < 115
    assert (solved.angles > LEAST + 1e-6).mean() > 0.99  # not merely pressed against them
    assert (solved.angles < MOST - 1e-6).mean() > 0.99
    assert np.degrees(abs(np.diff(solved.angles, axis=0))).max() < 5
    assert take.doubt() is None


def test_unused_markers_are_a_quarter_closer_than_the_papers_and_are_truly_unused():
    take, hand = real_take("guitar")
    first, second = (replace(take, points=half) for half in np.array_split(take.points, 2))
    held_out = Reconstruction((second, hand), (first, hand), Reconstructing())
    for one in (reconstruction("guitar"), held_out):
        ours, papers = (
            np.nanmedian(misses(one, one.solved("6f-2t", solver))[:, [0, 1, 4], 2], axis=0)
            for solver in ("fitted", "paper")
        )
        assert (ours < 0.75 * papers).all()
    points = second.points.copy()
    points[:, [hand.roles["thumb_middle"], hand.roles["little_middle"]]] += 0.01
    moved = Reconstruction((replace(second, points=points), hand), (first, hand), Reconstructing())
    assert (
        moved.solved("6f-2t", "fitted").angles == held_out.solved("6f-2t", "fitted").angles
    ).all()


@pytest.mark.parametrize("places", [("proximal", "middle", "tip"), ("tip",)])
def test_fingers_whose_tips_are_hidden_still_move_as_they_did(places):
    take, hand = real_take("guitar")
    own = {role: at for role, at in hand.roles.items() if role.split("_")[1] in places}
    one = Reconstruction((take, replace(hand, roles=own)), None, Reconstructing())
    solved = one.solved("6f-2t", "fitted")
    ours, theirs = (
        into(markers.reshape(-1, 20, 3), *solved.palm)
        for markers in (solved.markers, reconstruction("guitar").captured)
    )
    for role in ("middle_middle", "ring_middle"):
        a, b = (path[:, ROLES.index(role)] for path in (ours, theirs))
        a, b = a - a.mean(axis=0), b - b.mean(axis=0)
        likeness = (a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b)
        assert likeness > (0.8 if len(places) > 1 else 0.6)


@pytest.mark.parametrize(
    ("markers", "most"),
    [("16f-4t", 4), ("8f-4t", 6), ("6f-4t", 6), ("6f-2t", 7.5), ("4f-4t", 8), ("4f-2t", 9)],
)
def test_each_set_against_the_truth(markers, most):
    take, truth = wearing("grab.json", markers)
    ours, papers = (take.solved(markers, solver) for solver in ("fitted", "paper"))
    assert errors(ours, truth)[0] < most < errors(papers, truth)[0] < 20
    assert fastest(ours.joints[:, CHAINS]) < 1.2 * fastest(truth)


def test_a_left_hand_markers_on_the_joints_and_a_static_pose():
    take, truth = wearing("orion_three_hands.json", "6f-2t", skin=0.0)
    assert take.side is Side.LEFT
    assert errors(take.solved("6f-2t", "fitted"), truth)[0] < 5
    take, hand, truth = marked("grab.json")
    fist = bends(truth).sum(axis=(1, 2)).argmax()
    still = Reconstruction((take, hand), None, Reconstructing(pose_at=fist / take.rate))
    shown = bends(still.solved("static", "fitted").joints[:, CHAINS])
    assert np.ptp(shown, axis=0).max() < 1e-6
    assert abs(shown[0] - bends(truth)[fist]).mean() < 12


def test_the_papers_solvers_recover_a_hand_that_obeys_its_rules():
    shape = reconstruction("guitar").calibration.shape
    offsets = np.zeros((5, 4, 3))
    offsets[:, 1:, 0] = shape.lengths
    shape, sweep = shape._replace(offsets=offsets), np.linspace(0, 1, 30)[:, None, None]
    angles = sweep * np.linspace((0.2, 0.1, 0, 0.6, 0), (0.9, -0.2, 0, 1.4, 0), 5)
    angles[:, 1:, 4] = COUPLING * angles[:, 1:, 3]
    markers = posed(shape, angles).markers
    for name in ("16f-4t", "8f-4t", "4f-2t"):  # its fingers vary evenly, as equation 2 has it
        assert solve_as_published(shape, markers, markers, SETS[name])[1] == pytest.approx(
            angles, abs=2e-3
        )


def test_noise_near_full_extension_pops_the_papers_fingers_and_not_ours():
    known = reconstruction("glove").calibration
    angles = np.tile(USUAL.mean * 0.1, (240, 1, 1))
    markers = posed(known.shape, angles).markers.reshape(-1, 20, 3)
    points = np.hstack([markers, np.tile(known.cluster, (240, 1, 1))])
    points += np.random.default_rng(1).normal(0, 3e-4, points.shape)
    own = {role: at for at, role in enumerate(ROLES) if SETS["6f-2t"].flat[at]}
    source = MarkerTake((*ROLES, *"abc"), 120, points), HandMap(Side.RIGHT, own, (20, 21, 22))
    take = Reconstruction(source, None, Reconstructing())
    ours, papers = (fastest(take.solved("6f-2t", s).joints[:, CHAINS]) for s in ("fitted", "paper"))
    assert ours < 1 < 4 < papers


def test_knuckles_can_stand_for_the_back_and_a_hidden_back_is_bridged():
    take, hand, truth = marked("pinch.json")
    points = take.points.copy()
    points[100:130, 20:22], points[200:220] = np.nan, np.nan
    for source in ((take, replace(hand, back=())), (replace(take, points=points), hand)):
        solved = Reconstruction(source, None, Reconstructing()).solved("6f-2t", "fitted")
        assert errors(solved, truth)[0] < 7
        assert fastest(solved.joints[:, CHAINS]) < 5


@pytest.mark.parametrize(
    ("hidden", "swapped"),
    [
        ([np.s_[:, 20]], ()),
        ([np.s_[:, 20:22]], ()),
        ([np.s_[:45, 20], np.s_[45:, 21]], ()),
        ([], (20, 22)),
    ],
)
def test_back_markers_that_are_never_seen_together_or_are_swapped(hidden, swapped):
    take, hand, truth = marked("grab.json")
    points, sound = take.points[::4].copy(), np.r_[:35, 60:90]
    for where in hidden:
        points[where] = np.nan
    points[40:55, [*swapped]] = points[40:55, [*swapped[::-1]]]
    one = Reconstruction((replace(take, points=points, rate=30), hand), None, Reconstructing())
    apart = one.solved("16f-4t", "fitted").joints[sound][:, CHAINS] - truth[::4][sound]
    assert np.linalg.norm(apart, axis=3).mean() < 0.005
    live = FingerSolver(24, [(hand, one.calibration)], Solving())
    (first,) = live.step(MarkerFrame(0, np.arange(24), take.points[0])).hands
    assert np.linalg.norm(first.joints[CHAINS] - truth[0], axis=2).mean() < 0.01


def test_the_papers_solver_uses_tips_that_are_all_mostly_hidden():
    take, hand, _ = marked("grab.json")
    points = take.points.copy()
    points[:230, 3:20:4] = np.nan
    one = Reconstruction((replace(take, points=points), hand), None, Reconstructing())
    assert np.nanmedian(misses(one, one.solved("6f-2t", "paper"))[..., 3]) < 1


def test_the_wrong_side_is_doubted():
    take, hand = real_take("guitar")
    assert (
        "side"
        in Reconstruction((take, replace(hand, side=Side.LEFT)), None, Reconstructing()).doubt()
    )


def test_short_gaps_and_spikes_are_filled_and_both_filters_are_butterworth():
    times = np.arange(240)[:, None, None] / 120
    slow, fast = (np.sin(2 * np.pi * hertz * times) * np.ones((1, 1, 3)) for hertz in (1, 50))
    points = slow.copy()
    points[50:55], points[100:150] = np.nan, np.nan
    points[20:22] += 1
    result = cleaned(points, 120, 20, 0.1)
    assert np.flatnonzero(np.isnan(result[:, 0, 0])).tolist() == [*range(100, 150)]
    assert np.nanmax(abs(result - slow)) < 0.02
    assert abs(cleaned((slow + fast) / 200, 120, 20, 0.1) * 200 - slow)[20:-20].max() < 0.01
    taps = 0.3 * abs(np.sin(4 * np.pi * times)) * np.ones((1, 1, 3))
    assert (cleaned(taps, 120, 0, 0.1) == taps).all()
    live = LowPass(1, 20)
    expected = signal.lfilter(*signal.butter(2, 20, fs=120), slow + fast, axis=0)
    assert [live.step(frame, 1 / 120) for frame in slow + fast] == pytest.approx(expected)


def test_live_it_gives_the_same_hand_without_pops_and_none_when_it_is_gone():
    (take, hand), offline = real_take("guitar"), reconstruction("guitar")
    solver = FingerSolver(len(take.names), [(hand, offline.calibration)], Solving(cutoff=0))

    def step(frame, points):
        seen = np.flatnonzero(np.isfinite(points[:, 0]))
        return solver.step(MarkerFrame(frame * 10**9 // 120, seen, points[seen])).hands

    live = np.array([step(frame, take.points[frame])[0].joints for frame in range(650, 900)])
    apart = np.linalg.norm(live - offline.solved("6f-2t", "fitted").joints[650:900], axis=2)
    assert np.median(apart[:, CHAINS]) < 0.001
    assert fastest(live[:, CHAINS]) < 8  # unfiltered, and where two tips are confused
    assert step(901, take.points[0] * np.nan) == ()
