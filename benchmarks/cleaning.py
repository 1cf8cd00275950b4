"""The clean-up tools and the check: beside the clip's length, and as it grows."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.figure import Peer, Share
from benchmarks.keys import lengthened
from hand_puppet_nodes.cleaning import settings as tools
from hand_puppet_nodes.cleaning.check import check
from hand_puppet_nodes.cleaning.tools import apply
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.cleaning import subject_of
from hand_puppet_nodes.pipeline.clips import open_clip

ROUNDS = 3
TOOLS = [
    *(tools.Offset(parts="root", move="0,0,-0.05"), tools.Smooth(), tools.Retime(stretch=1.2)),
    *(tools.Trim(start=1), tools.Reverse(), tools.Mirror(), tools.Exaggerate(), tools.Overlap()),
    *(tools.Plant(), tools.Physics()),
]


def timed(act, subject):
    """In processor time."""
    began = time.process_time()
    act(subject)
    return time.process_time() - began


def measure(rounds=ROUNDS):
    with tempfile.TemporaryDirectory() as folder:
        clips = [lengthened(minutes, Path(folder) / f"{minutes}.bvh") for minutes in (1, 10)]
        subjects = [subject_of(apply_clip(open_clip(clip, Reading()), None, {})) for clip in clips]
    acts = {type(tool).__name__.lower(): partial(apply, tool=tool) for tool in TOOLS}
    for name, act in (acts | {"check": check}).items():
        times = [[timed(act, subject) for subject in subjects] for _ in range(rounds)]
        short, long = map(statistics.median, zip(*times, strict=True))
        yield Share(f"{name}, ten minutes", long, "s", at_most=0.01, peer=Peer("its length", 600))
        # Under a tenth of a second, a time is mostly that of getting fresh memory.
        most = 15 if short > 0.1 else None
        yield Share(f"{name}, as it grows", long, "s", at_most=most, peer=Peer("one minute", short))
