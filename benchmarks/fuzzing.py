"""Damaged copies of every kind of input: each must give a result or a one-line refusal.

The cases run in a forked child with a cap on its memory, and on each case's processor time. A
failure is printed with its sample and seed, and `Sample.damaged(seed)` makes that file again.
"""

import gc
import json
import logging
import os
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.figure import Figure
from hand_puppet_nodes.errors import PuppetError
from tests.support.commands import saved
from tests.support.samples import samples

TIMES = 20  # as many cases as the quick test has, which is 500 for most samples
SPARE_MEMORY = 1024 * 2**20
PROCESSOR_SECONDS, WALL_SECONDS = 5, 60  # for a case; the second catches a wait that never ends
LONGEST_LINE = 2000
RESULT, REFUSAL = "results", "refusals"
TRACEBACK, NOT_FINITE = "tracebacks or crashes", "results that are not finite"
BAD_REFUSAL, PAST_CAP = "refusals that are not one line naming the file", "cases past a cap"
FAILURES = (TRACEBACK, NOT_FINITE, BAD_REFUSAL, PAST_CAP)


def outcome(name, sample, path):
    """What came of reading the file, and the details if that is a failure."""
    try:
        is_finite = all(np.isfinite(part).all() for part in sample.read(path))
    except PuppetError as error:
        line = str(error)
        is_fit = name.partition("/")[0] in line and "\n" not in line and len(line) <= LONGEST_LINE
        return (REFUSAL, "") if is_fit else (BAD_REFUSAL, line[:200])
    except MemoryError:
        return PAST_CAP, "memory"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frames[0], *(one for one in frames if "hand_puppet_nodes" in one.filename)][-1]
        return TRACEBACK, f"{error!r:.200} at {Path(last.filename).name}:{last.lineno}"
    return RESULT if is_finite else NOT_FINITE, ""


def run_capped(name, sample, path, seeds, pipe):
    """In the child. A timer's signal kills it, so a hang in native code ends too."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_MEMORY,) * 2)
    warnings.simplefilter("error", RuntimeWarning)  # it would be a second line
    logging.disable()  # each project that is recovered says so
    for seed in seeds:
        saved(path, sample.damaged(seed))
        signal.setitimer(signal.ITIMER_PROF, PROCESSOR_SECONDS)
        signal.alarm(WALL_SECONDS)
        os.write(pipe, json.dumps(outcome(name, sample, path)).encode() + b"\n")


def outcomes(name, sample, path, seeds):
    """One for each seed. If a case kills the child, another child takes the rest."""
    found = []
    gc.collect()  # or the child would free an audio decoder, and wait for threads that it lacks
    while len(found) < len(seeds):
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                run_capped(name, sample, path, seeds[len(found) :], writing)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as lines:
            found += map(json.loads, lines)
        if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            is_slow = -code in (signal.SIGPROF, signal.SIGALRM)
            found.append((PAST_CAP, "time") if is_slow else (TRACEBACK, f"exit code {code}"))
    return found


def measure():
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        every = samples(Path(folder))
        for name, sample in every.items():
            # The clean file goes first, to load and compile what each child would otherwise.
            sample.read(path := saved(Path(folder, name), sample.content))
            seeds = [f"{name} {number}" for number in range(TIMES * sample.rounds)]
            found = outcomes(name, sample, path, seeds)
            for seed, (kind, detail) in zip(seeds, found, strict=True):
                counts[kind] += 1
                if kind in FAILURES:
                    print(f"{name}, seed '{seed}': {kind}: {detail}", file=sys.stderr)
    yield Figure(f"damaged copies of {len(every)} samples", counts.total())
    yield from (Figure(kind, counts[kind]) for kind in (RESULT, REFUSAL))
    for kind in FAILURES:
        yield Figure(f"{kind}, in {counts.total():,} cases", counts[kind], at_most=0)
