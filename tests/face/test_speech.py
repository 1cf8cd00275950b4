"""`handpuppet speak`, against synthetic speech whose phones are known."""

import av
import numpy as np
import pytest
from scipy.signal import resample_poly

from hand_puppet_nodes.errors import PuppetError
from tests.support.commands import handpuppet, paths_in, run
from tests.support.data import data_file
from tests.support.faces import morph_curves
from tests.support.motion import validator_errors
from tests.support.speech import LINES, RATE, VOICES, closures_met, spoken, write_wav


def speak(audio, *options):
    """The frames' times, how far the jaw is open on each, and when the lips are pressed."""
    report = run("speak", audio, "-o", output := audio.with_suffix(".glb"), *options)
    curves, times = morph_curves(output), np.arange(report["frames"]) / 30
    jaw, press = (np.interp(times, *curves["Face", name]) for name in ("jawOpen", "mouthPressLeft"))
    return times, jaw, times[(press > 0.49) & (jaw < 1e-3)]


def test_lips_close_on_p_b_and_m_and_on_little_else(tmp_path):
    met, false, vowels = [], [], []
    for line, voice in zip(LINES, VOICES, strict=True):
        speech = spoken(line, voice)
        times, jaw, closed = speak(write_wav(tmp_path / "line.wav", speech.samples))
        met += closures_met(speech, closed)
        false += [abs(np.subtract(speech.middles("p", "b", "m"), t)).min() > 0.1 for t in closed]
        vowels += [*np.interp(speech.middles("aa", "ae", "ay"), times, jaw)]
    assert len(met) > 25
    assert np.mean(met) >= 0.8
    assert np.mean(false) < 0.2
    assert np.median(vowels) > 0.3


@pytest.mark.parametrize("noise", [0, 0.003])
def test_the_mouth_rests_in_silence(tmp_path, noise):
    line, pause = spoken().samples, np.zeros(2 * RATE)
    samples = np.r_[pause, line, pause, line]
    samples += np.random.default_rng(1).normal(0, noise, len(samples))
    times, jaw, closed = speak(write_wav(tmp_path / "pauses.wav", samples))
    since = times % (period := 2 + len(line) / RATE)
    assert not jaw[(since > 0.05) & (since < 2)].any()
    assert all(time % period > 2 for time in closed)
    assert jaw[times > period].max() > 0.4


@pytest.mark.parametrize("form", ["right side", "opposed sides", "quiet", "mp3", "m4a", "flac"])
def test_audio_as_people_save_it(tmp_path, form):
    speech, path = (
        spoken(),
        tmp_path / f"line.{form if ' ' not in form and form != 'quiet' else 'wav'}",
    )
    high = resample_poly(speech.samples, 3, 1)
    sides = {"right side": (0 * high, high), "opposed sides": (high, -high), "quiet": (high / 30,)}
    if form in sides:
        write_wav(path, *sides[form], rate=3 * RATE)
    else:
        with av.open(str(path), "w") as file:
            stream = file.add_stream({"m4a": "aac"}.get(form, form), 3 * RATE)
            frame = av.AudioFrame.from_ndarray(high[None].astype("f"), "fltp", "mono")
            frame.sample_rate, frame.pts = 3 * RATE, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    assert np.mean(closures_met(speech, speak(path)[2])) >= 0.8


def test_silent_long_and_damaged_audio(tmp_path):
    output, path = tmp_path / "out.glb", write_wav(tmp_path / "a.wav", np.zeros(RATE))
    result = handpuppet("speak", path, "-o", output)
    assert (result.returncode, "No speech" in result.stderr) == (0, True)
    assert not morph_curves(output)["Face", "jawOpen"][1].any()
    before, whole = output.read_bytes(), path.read_bytes()
    long = write_wav(tmp_path / "long.wav", np.zeros(610_000), rate=1000).read_bytes()
    for content, words in (
        (long, "limit of 10 minutes"),
        (whole[:30], "damaged"),
        (whole[:44], "no sound|damaged"),
        (b"ID3" + bytes(range(256)) * 40, "damaged"),
        (b"words", "is not a WAV"),
    ):
        path.write_bytes(content)
        with pytest.raises(PuppetError, match=f"a.wav: .*({words})"):
            run("speak", path, "-o", output)
    assert output.read_bytes() == before


def test_a_character_speaks_while_its_body_repeats_a_clip(tmp_path):
    audio, output = write_wav(tmp_path / "a.wav", np.tile(spoken().samples, 3)), tmp_path / "a.glb"
    walk = data_file("bvh/cmu_12_01_walk.bvh")
    options = "--character", data_file("rigs/readyplayerme.glb"), "--body", walk
    report = run("speak", audio, "-o", output, *options)
    assert report["duration"] == pytest.approx(3 * len(spoken().samples) / RATE, abs=0.02)
    assert validator_errors(output.read_bytes()) == []
    assert morph_curves(output)["Wolf3D_Head", "viseme_PP"][1].max() == 1
    hips = paths_in(output)["Hips"]
    assert np.linalg.norm(hips[-1] - hips[-60]) > 0.5
    with pytest.raises(PuppetError, match="no mouth"):
        run("speak", audio, "-o", output, "--character", data_file("rigs/cryptovoxels.vrm"))


def test_speech_is_written_as_a_vrm_animation_that_another_character_plays(tmp_path):
    audio, line = write_wav(tmp_path / "a.wav", spoken().samples), tmp_path / "a.vrma"
    run("speak", audio, "-o", line)
    hero = "--character", data_file("rigs/readyplayerme.glb")
    run("retarget", line, *hero, "-o", output := tmp_path / "a.glb")
    assert morph_curves(output)["Wolf3D_Head", "viseme_aa"][1].max() > 0.5
