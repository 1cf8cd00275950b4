"""Key extraction, measured as the exported file plays."""

from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.motion.keys import scores
from hand_puppet_nodes.motion.keys.curves import CurveShape
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.keys.optimal import fewest
from hand_puppet_nodes.motion.line_of_action import bernstein, control_weights
from tests.support.bvh import CLIPS, RATE, Bvh, about_x, body_text, farthest, real, walk
from tests.support.commands import paths_in, run, saved
from tests.support.data import ROOT, data_file
from tests.support.motion import Player, foot_slide, validator_errors

METHODS = ("optimal", "mutual-information", "line-of-action")
WALK = "cmu_12_01_walk.bvh"


def keyed(name, out, *options):
    """The report, and the worst error in millimetres by our own reading of both files."""
    report, source = run("keys", data_file(f"bvh/{name}"), "-o", out, *options), real(name)
    frames = slice(int(CLIPS[name][2]), None)
    times = source.times[frames] - source.times[frames][0]
    if out.suffix == ".glb":
        paths = Player(out.read_bytes()).paths(times)
    else:
        paths = Bvh(out.read_text()).paths if out.suffix == ".bvh" else paths_in(out)
    return report, 1000 * farthest(paths, source.paths, frames)


def waving(tmp_path, reversals):
    """A bow and a wave that reverse together, sharply, at these seconds."""
    times = np.arange(round(reversals[-1] * RATE) + 1) / RATE
    ends = np.arange(len(reversals)) % 2
    place = np.interp(times, reversals, ends)
    lift = (1 - np.cos(np.pi * place)) / 2
    angles = {
        "Spine": about_x(40 * lift),
        "LeftArm": np.outer(lift, (70, 0, -30)),
        "RightArm": np.outer(lift, (50, 0, 40)),
    }
    return saved(tmp_path / "wave.bvh", body_text(np.outer(1 + 0 * times, (0, 0.92, 0)), angles))


@pytest.mark.parametrize("name", CLIPS)
def test_the_tolerance_holds_on_every_frame_and_the_report_is_true(name, tmp_path):
    report, error = keyed(name, out := tmp_path / "keys.glb", "--tolerance", 10)
    assert 5 < error <= 10
    assert report["worst_error_mm"] == pytest.approx(error, abs=0.02)
    assert report["foot_slide_after_mm"] < report["foot_slide_before_mm"] + 5
    player = Player(out.read_bytes())
    assert {len(times) for times, _ in player.tracks.values()} <= {2, report["keys"]}
    assert player.times == pytest.approx(report["key_times"], abs=1e-4)
    assert name != WALK or validator_errors(out.read_bytes()) == []
    if name.startswith("cmu"):
        assert report["keys"] <= 0.85 * real(name).greedy_linear_keys(0.01, first=1)


def test_cubic_curves_need_a_quarter_of_the_keys(tmp_path):
    report, error = keyed(WALK, tmp_path / "keys.glb", "--curves", "cubic")
    assert report["keys"] <= 0.25 * real(WALK).greedy_linear_keys(0.01, first=1)
    assert report["worst_error_mm"] == pytest.approx(error, abs=0.02)
    assert error <= 10


@pytest.mark.parametrize(
    ("suffix", "tolerance", "options"),
    [
        (".glb", 1, ()),
        (".glb", 40, ("--method", "mutual-information")),
        (".glb", 1, ("--method", "line-of-action")),
        (".glb", 40, ("--curves", "cubic")),
        (".bvh", 40, ()),
        (".fbx", 1, ()),
    ],
)
def test_it_holds_in_every_method_and_format(suffix, options, tolerance, tmp_path):
    out = tmp_path / f"keys{suffix}"
    report, error = keyed("pirouette_daz.bvh", out, "--tolerance", tolerance, *options)
    assert tolerance / 2 < error <= tolerance
    assert report["worst_error_mm"] == pytest.approx(error, abs=0.05)
    assert ("Blender" in report.get("advice", "")) == ("cubic" in options)


@pytest.mark.parametrize(("fps", "curves"), [(24, "cubic"), (29.97, "cubic"), (200, "linear")])
def test_keys_are_on_whole_frames_and_hold_between_them_to_the_end(fps, curves, tmp_path):
    report, error = keyed(WALK, out := tmp_path / "keys.glb", "--fps", fps, "--curves", curves)
    times = Player(out.read_bytes()).times
    assert times * fps == pytest.approx(np.round(times * fps), abs=1e-3)
    assert times[-1] == pytest.approx(real(WALK).times[-2], abs=1 / fps)
    assert report["worst_error_mm"] == pytest.approx(error, abs=0.1)
    assert error <= 10


@pytest.mark.parametrize("options", [("--count", 4), ("--tolerance", 10)])
def test_a_last_pose_between_whole_frames_is_kept(options, tmp_path):
    source, out = waving(tmp_path, [0, 0.2, 0.6, 1.05]), tmp_path / "keys.glb"
    run("keys", source, "--fps", 8, *options, "-o", out)
    last = Player(out.read_bytes()).paths([9])
    assert farthest(last, Bvh(source.read_text()).paths, [-1]) < 1e-4


def test_a_steady_motion_is_carried_on_to_the_last_whole_frame(tmp_path):
    text = body_text(np.outer(np.arange(64) / RATE, (0, 0, 3)) + np.array([0, 2, 0]), {})
    source, out, glide = saved(tmp_path / "glide.bvh", text), tmp_path / "keys.glb", Bvh(text)
    assert run("keys", source, "--fps", 10, "--curves", "linear", "-o", out)["keys"] == 2
    assert farthest(Player(out.read_bytes()).paths(glide.times), glide.paths) < 1e-3


@pytest.mark.parametrize("fps", [10, 200])
def test_a_bvh_at_another_rate_is_measured_on_the_clips_own_frames(fps, tmp_path):
    report = run("keys", data_file(f"bvh/{WALK}"), "--fps", fps, "-o", out := tmp_path / "k.bvh")
    assert Bvh(out.read_text()).step == pytest.approx(1 / fps)
    run("convert", out, "-o", glb := tmp_path / "k.glb")
    source = real(WALK)
    paths = Player(glb.read_bytes()).paths(source.times[:-1])
    error = 1000 * farthest(paths, source.paths, slice(1, None))
    assert report["worst_error_mm"] == pytest.approx(error, abs=0.1)
    assert ("warning" in report) == (error > 10) == (fps == 10)


def test_as_many_frames_at_another_rate_are_not_the_same_frames(tmp_path):
    source, out = waving(tmp_path, [0, 0.1, 0.2, 0.3, 0.4]), tmp_path / "keys.glb"
    report = run("keys", source, "--fps", 59, "--curves", "cubic", "-o", out)
    wave, played = Bvh(source.read_text()), Player(out.read_bytes())
    assert played.times[-1] == pytest.approx(24 / 59)  # it is a loop, so it fills whole frames
    times = wave.times * played.times[-1] / wave.times[-1]
    error = 1000 * farthest(played.paths(times), wave.paths)
    assert report["frames"] == len(wave.times)
    assert error - 0.05 < report["worst_error_mm"] <= 10


@pytest.mark.filterwarnings("error")
def test_a_long_hold_between_two_moves_warns_of_nothing():
    times = np.arange(6 * 64) / 64
    places = np.interp(times, [0, 0.5, 5.5, 6], [0, 1, 1, 0])[:, None, None] * np.ones(3)
    assert not scores.salience(places, times, [])[64:320].any()


def test_a_count_is_chosen_among_some_of_a_long_clips_frames(tmp_path):
    reversals = [0, 5, 9, 17, 25]
    report = run(
        "keys",
        waving(tmp_path, reversals),
        "--count",
        9,
        "--curves",
        "cubic",
        "-o",
        tmp_path / "k.glb",
    )
    assert (report["keys"], report["key_times"][-1]) == (9, 25)
    assert report["worst_error_mm"] < 10


def test_a_rate_that_is_too_low_is_reported(tmp_path):
    report = run("keys", data_file(f"bvh/{WALK}"), "--fps", 2, "-o", tmp_path / "keys.glb")
    assert report["worst_error_mm"] > 10
    assert "2 fps is too few" in report["warning"]


def test_a_count_is_met_and_the_default_makes_the_most_of_it(tmp_path):
    errors = []
    for method in METHODS:
        errors.append(
            keyed(WALK, out := tmp_path / "keys.glb", "--count", 16, "--method", method)[1]
        )
        assert len(Player(out.read_bytes()).times) == 16
    assert errors[0] < 0.9 * min(errors[1:])
    assert keyed(WALK, out, "--count", 2)[0]["keys"] == 2
    assert keyed("bandai_run.bvh", out, "--count", 99)[0]["keys"] == 24


def test_no_smaller_set_of_keys_holds_the_tolerance():
    motion = open_footage(data_file("bvh/bandai_run.bvh"), Reading()).footage.motion
    fitter, frames = Fitter(motion, CurveShape.LINEAR, {}), np.arange(24)
    steps = {0: 1}
    for first, last in sorted(combinations(range(24), 2), key=lambda span: span[1]):
        if fitter.misfit(0.06, first, last) <= 1:
            steps[last] = min(steps.get(last, 99), steps[first] + 1)
    assert len(fewest(fitter, frames, np.zeros(24), 0.06, print)) == steps[23] < 12


@pytest.mark.parametrize("method", METHODS)
def test_keys_fall_where_the_direction_is_known_to_change(method, tmp_path):
    reversals = [0, 0.7, 1.2, 2.1, 2.7, 3.5]
    report = run(
        "keys",
        waving(tmp_path, reversals),
        "--count",
        6,
        "--method",
        method,
        "-o",
        tmp_path / "k.glb",
    )
    assert report["key_times"] == pytest.approx(
        reversals, abs=0.15 if method == "optimal" else 0.07
    )


def test_the_default_method_favours_contact_changes(tmp_path):
    source = saved(tmp_path / "walk.bvh", walk()[0])
    report = run("keys", source, "--tolerance", 20, "--curves", "cubic", "-o", tmp_path / "k.glb")
    changes = np.r_[np.arange(0, 4.1, 0.5), np.arange(0.1, 4, 0.5)]
    near = abs(np.subtract.outer(report["key_times"], changes)).min(axis=1) < 0.04
    assert near.mean() > 0.6  # a third of all frames are so near


def test_the_minimum_spacing_is_kept(tmp_path):
    options = ("--method", "mutual-information", "--count", 8, "--levels", 64, "--window", 0.5)
    report = keyed(WALK, tmp_path / "keys.glb", *options, "--spacing", 0.4)[0]
    assert np.diff(report["key_times"]).min() >= 0.4 - 1e-3


def test_mutual_information_by_hand():
    """Four joints in two levels: steps that repeat share one bit, and independent ones none."""
    steps = np.array([[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 0, 1]])
    places = np.zeros((4, 4, 3))
    places[1:, :, 1] = np.cumsum(steps, axis=0)
    assert scores.mutual_information(places, 2)[1:3] == pytest.approx([np.log(2), 0])


def test_a_line_of_action_runs_through_the_body(mannequin):
    at, roles = mannequin.skeleton.positions, mannequin.roles
    left, right, arms = control_weights(mannequin.skeleton, roles) @ at
    assert left[[0, 3]] == pytest.approx(at[[roles["head"], roles["leftFoot"]]])
    assert right == pytest.approx(left * (1, -1, 1))
    along = bernstein(np.linspace(0, 1, 5)) @ arms
    assert along == pytest.approx(np.linspace(at[roles["leftHand"]], at[roles["rightHand"]], 5))


@pytest.mark.parametrize("options", [("--tolerance", 25, "--curves", "cubic"), ()])
def test_planted_feet_stay_planted(options, tmp_path):
    (text, down), out = walk(), tmp_path / "keys.glb"
    run("keys", saved(tmp_path / "walk.bvh", text), *options, "-o", out)
    paths = Player(out.read_bytes()).paths(np.arange(241) / RATE)
    for side in ("Left", "Right"):
        foot = np.stack([paths[side + "Foot"], paths[side + "ToeBase"]], axis=1)[..., [0, 2, 1]]
        assert foot_slide(foot, 1.0 - down[side.lower()], 0.5) < 0.005


def test_a_turn_that_moves_no_joint_is_kept(tmp_path):
    shake = np.outer(np.sin(np.linspace(0, 6 * np.pi, 121)), (0, 0, 50))
    text = body_text(np.tile((0, 0.92, 0), (121, 1)), {"Head": shake})
    assert run("keys", saved(tmp_path / "no.bvh", text), "-o", tmp_path / "k.glb")["keys"] > 3


@pytest.mark.parametrize(
    ("frames", "method"), [*product((1, 3), METHODS), (2, METHODS[0]), (600, METHODS[1])]
)
def test_a_still_clip_of_any_length(frames, method, tmp_path):
    source = saved(tmp_path / "still.bvh", body_text(np.tile((0, 0.92, 0), (frames, 1)), {}))
    options = ("--method", method, "--picture", tmp_path / "keys.png")
    options += ("--character", "mannequin") * (method == "optimal")
    assert run("keys", source, *options, "-o", tmp_path / "k.glb")["keys"] == min(frames, 2)


def test_an_animal_has_keys_but_no_line_of_action(tmp_path):
    fox, out, picture = data_file("rigs/fox.glb"), tmp_path / "keys.glb", tmp_path / "keys.png"
    assert run("keys", fox, "--picture", picture, "-o", out)["worst_error_mm"] <= 10
    assert len(Image.open(picture).getcolors(99_999)) > 50
    with pytest.raises(PuppetError, match=r"fox\.glb: a line of action needs a humanoid"):
        run("keys", fox, "--method", "line-of-action", "-o", out)


def test_a_take_is_reduced_on_its_own_character(tmp_path):
    project, out = ROOT / "tests/recordings/version_1.puppet", tmp_path / "keys.glb"
    report = run("keys", project, "--tolerance", 5, "-o", out)
    run("export", project, "-o", full := tmp_path / "full.glb")
    every = Player(full.read_bytes())
    assert farthest(Player(out.read_bytes()).paths(every.times), every.paths(every.times)) <= 0.005
    assert report["keys"] < len(every.times) / 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--tolerance", 5, "--count", 5), "not both"),
        (("--tolerance", "nan"), "'tolerance' must be a number from"),
        (("--method", "best"), "one of optimal, mutual-information"),
        (("--picture", "nowhere/keys.png"), "the folder nowhere does not exist"),
        (("--root", "contacts"), "need a --character"),
    ],
)
def test_a_bad_argument_leaves_no_output(options, message, tmp_path):
    with pytest.raises(PuppetError, match=message):
        run("keys", saved(tmp_path / "walk.bvh", walk(1)[0]), *options, "-o", tmp_path / "k.glb")
    assert not (tmp_path / "k.glb").exists()
