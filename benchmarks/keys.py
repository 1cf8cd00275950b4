"""Key extraction: against greedy splitting, gltfpack and Blender's Decimate, and as a clip grows.

A time is that of `handpuppet keys`, from reading the BVH to writing the GLB, without the imports.
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, Peer, Share, SpeedUp
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.messages.topics import CLIP
from hand_puppet_nodes.runtime.timer import Clock
from tests.support.bvh import CLIPS, real
from tests.support.commands import run
from tests.support.data import DATA, ROOT
from tests.support.editor import Editor
from tests.support.graph import HANDPUPPET
from tests.support.stepped import SteppedGraph

WALK, ROUNDS = DATA / "bvh/cmu_12_01_walk.bvh", 3


def timed(clip, output):
    began = time.perf_counter()
    run("keys", clip, "--tolerance", 10, "-o", output)
    return time.perf_counter() - began


def lengthened(minutes, path):
    """The dance, forwards and backwards."""
    head, rows = (DATA / "bvh/cmu_05_20_dance.bvh").read_text().split("Frame Time:")
    step, _, *rows = rows.splitlines()
    cycle = rows + rows[-2:0:-1]
    rows = [cycle[frame % len(cycle)] for frame in range(round(minutes * 7200))]
    path.write_text(f"{head.replace('1096', str(len(rows)))}Frame Time:{step}\n" + "\n".join(rows))
    return path


def against_blender(output):
    command = [
        shutil.which("blender"),
        "-b",
        "--factory-startup",
        "-P",
        Path(__file__).with_name("decimate.py"),
    ]
    pipe, ours, theirs = subprocess.PIPE, [], []
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, env={"PATH": os.defpath}
    ) as blender:
        for _ in range(ROUNDS):
            print(WALK, file=blender.stdin, flush=True)
            theirs.append(
                next(
                    float(line.split()[1]) for line in blender.stdout if line.startswith("seconds")
                )
            )
            ours.append(timed(WALK, output))
        blender.communicate()
    return statistics.median(ours), statistics.median(theirs)


def against_gltfpack(clip, folder):
    """Keys in all channels: its own when it resamples at 60 fps, and ours for the same error.

    Then the files' kilobytes, with its own compressed.
    Its worst hundredth of frames is let off, as a capture's one-frame glitch would set the error.
    """
    whole, packed, ours = (folder / f"{name}.glb" for name in ("whole", "packed", "ours"))
    run("convert", clip, "--t-pose", "drop", "-o", whole)
    program = ROOT / "web/node_modules/.bin/gltfpack"
    options = "-noq", "-kn", "-af", "60", "-at", "24", "-ar", "16"
    subprocess.run([program, "-i", whole, "-o", packed, *options], check=True)
    source, theirs = (open_footage(one, Reading()).footage.motion for one in (whole, packed))
    places = [theirs.names.index(name) for name in source.names]
    gaps = theirs.at(source.times).world[:, places, :3] - source.world[..., :3]
    error = 1000 * float(np.percentile(np.linalg.norm(gaps, axis=2).max(axis=1), 99))
    run("keys", whole, "--tolerance", error, "--per-part", "-o", ours)
    counts = [*map(keys_in, (ours, packed))]
    subprocess.run([program, "-i", whole, "-o", packed, *options, "-cc"], check=True)
    return error, counts, [one.stat().st_size / 1000 for one in (ours, packed)]


def keys_in(path):
    tree = read_gltf(path).tree
    counts = (tree["accessors"][one["input"]]["count"] for one in tree["animations"][0]["samplers"])
    return sum(count for count in counts if count > 2)


def peak_and_seconds(*arguments):
    """Of the whole program; its memory in megabytes."""
    began = time.perf_counter()
    child = subprocess.Popen([HANDPUPPET, *arguments], stdout=subprocess.DEVNULL)
    peak = 0
    while child.poll() is None:
        lines = Path(f"/proc/{child.pid}/status").read_text().splitlines()
        peak = max(peak, *(int(line.split()[1]) for line in lines if "VmHWM" in line), 0)
        time.sleep(0.02)
    assert child.returncode == 0
    return peak / 1024, time.perf_counter() - began


def slider_delays(clip):
    """Milliseconds from each change of the tolerance until the editor has published its keys."""
    with closing(SteppedGraph(Clock())) as graph:
        editor = Editor(graph, f"project:={clip.with_suffix('.puppet')}")
        state, delays = graph.latched(CLIP), []
        editor.do("open_clip", path=str(clip))
        graph.until(lambda: state().state == "ready")
        for tolerance in (9, 3, 5, 8, 10, 12, 15, 20, 30, 50):
            before, began = state().revision, time.perf_counter()
            editor.do("adjust_clip", tolerance=tolerance)
            graph.until(lambda before=before: state().revision > before)
            delays.append(1000 * (time.perf_counter() - began))
            assert state().result.report["tolerance_mm"] == tolerance
    return delays


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder, output = Path(name), Path(name) / "keys.glb"
        for clip in (clip for clip in CLIPS if clip.startswith("cmu")):
            greedy = real(clip).greedy_linear_keys(0.01, first=1)
            at_10 = "keys", DATA / "bvh" / clip, "--tolerance", 10
            keys = run(*at_10, "-o", output)["keys"]
            cubic = run(*at_10, "--curves", "cubic", "-o", output)["keys"]
            peer = Peer("greedy splitting", greedy)  # it neither plants feet nor bounds a twist
            yield Share(clip, keys, "keys", at_most=0.85, peer=peer)
            yield Share("with cubic curves", cubic, "keys", at_most=0.35, peer=peer)
            parts = run(*at_10, "--per-part", "-o", output)["keys_per_channel"]
            yield Share("for each part, a channel", parts, "keys", peer=Peer("whole poses", keys))
            error, (ours, theirs), sizes = against_gltfpack(DATA / "bvh" / clip, folder)
            yield Share(
                f"in all channels, at {error:.0f} mm", ours, "keys", peer=Peer("gltfpack", theirs)
            )
            yield Share("the file", sizes[0], "kB", peer=Peer("gltfpack, compressed", sizes[1]))
            for method in ("mutual-information", "line-of-action"):
                options = ("--count", keys, "--method", method, "-o", output)
                error = run("keys", DATA / "bvh" / clip, *options)["worst_error_mm"]
                yield Figure(f"the worst error of so many by {method}", error, "mm")

        ours, theirs = against_blender(output)
        yield SpeedUp("the walk", ours, "s", at_least=60, peer=Peer("Blender's Decimate", theirs))
        delays = slider_delays(lengthened(1 / 6, folder / "short.bvh"))
        yield Figure("the slider on ten seconds: median", np.median(delays), "ms", at_most=100)
        yield Figure("the slider on ten seconds: worst", max(delays), "ms")

        clips = [lengthened(minutes, folder / f"{minutes}.bvh") for minutes in (1, 10)]
        rounds = [[timed(clip, output) for clip in clips] for _ in range(ROUNDS)]
        short, long = map(statistics.median, zip(*rounds, strict=True))
        yield Share("ten minutes at 120 Hz", long, "s", at_most=12, peer=Peer("one minute", short))
        peak, _ = peak_and_seconds("keys", clips[1], "-o", output)
        yield Figure("the command's peak memory on those", peak, "MB", at_most=1000)
        _, converting = peak_and_seconds("convert", clips[1], "-o", output)
        peak, seconds = peak_and_seconds("retarget", clips[1], "-o", output)
        peer = Peer("converting them", converting)
        yield Share("retargeting those", seconds, "s", at_most=2, peer=peer)
        yield Figure("its peak memory", peak, "MB", at_most=600)
