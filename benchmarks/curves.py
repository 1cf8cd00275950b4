"""The curve view of ten minutes against that of ten seconds, by the editor's own services.

The page draws what `curves/read` answers and nothing else, so its bytes stand for the drawing.
"""

import json
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.figure import Figure, Peer, Share
from benchmarks.keys import lengthened
from hand_puppet_nodes.posing import curve_reader
from tests.support.editor import Editor
from tests.support.stepped import SteppedGraph

ROUNDS, SECONDS = 9, 10
CURVES = json.dumps(["hips.rotation", "leftLowerArm.rotation", "leftHand.position"])


def timed(editor, command, **values):
    """Milliseconds of this thread's, and the answer."""
    began = time.thread_time()
    answer = editor.do(command, **values)
    return 1000 * (time.thread_time() - began), answer


def views(editor, strips, length):
    """For each strip, its first view, and the medians of time and bytes as it is panned."""
    runs = {strip: [] for strip in strips}
    for pan in range(ROUNDS + 1):
        for strip, found in runs.items():
            start = (length[strip] - SECONDS) * pan / ROUNDS
            span = {"start": start, "end": start + SECONDS, "points": 300, "handles": "[]"}
            curve_reader._LOCAL_POSES.clear()  # or the short one, which cannot pan, has them all
            spent, answer = timed(editor, "curves/read", strip=strip, curves=CURVES, **span)
            found.append((spent, len(answer) / 1000))
    return [
        (own[0][0], *map(statistics.median, zip(*own[1:], strict=True))) for own in runs.values()
    ]


def compared(kind, editor):
    editor.settle()
    length = {strip["id"]: strip["length"] for strip in editor.strips()}
    editor.do("curves/read", strip=min(length), curves='["head.rotation"]')  # for the imports
    (_, short, few), (first, long, many) = views(editor, [*length], length)
    yield Share(
        f"{kind}: a view of ten minutes", long, "ms", at_most=1.5, peer=Peer("ten seconds", short)
    )
    yield Share(f"{kind}: what is drawn", many, "kB", at_most=1.5, peer=Peer("ten seconds", few))
    yield Figure(f"{kind}: the first view of ten minutes", first, "ms")


def drag(editor, strip):
    editor.do("shot/select", strip=strip["id"])
    read = editor.do("curves/read", strip=strip["id"], rows='["leftArm"]', start=4, end=6)
    keys = json.dumps({"leftHand.position.z": json.loads(read)["keys"]["leftArm"][:3]})
    steps = [timed(editor, "curves/move", keys=keys, add=cm, preview=True)[0] for cm in range(1, 8)]
    editor.do("shot/discard")
    return statistics.median(steps)


def measure():
    with tempfile.TemporaryDirectory() as folder, closing(SteppedGraph()) as graph:
        editor = Editor(graph, f"project:={folder}/long.puppet")
        for name, minutes in (("short", SECONDS / 60), ("long", 10)):
            clip = lengthened(minutes, Path(folder) / f"{name}.bvh")
            editor.do("shot/add_strip", path=str(clip))
        editor.do("shot/seek", seconds=0)
        yield from compared("a take", editor)
        for strip in editor.strips():
            editor.job("shot/reduce", strip=strip["id"], tolerance=20)
        yield from compared("keys", editor)
        short, long = (drag(editor, strip) for strip in editor.strips())
        yield Share("a step of a drag in ten minutes", long, "ms", peer=Peer("ten seconds", short))
