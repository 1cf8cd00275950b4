"""Every benchmark, or those named, each beside its peer: `make bench ARGS="latency solve"`."""

import importlib
import os
import sys
import tempfile

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

BENCHMARKS = ("latency", "solve", "perform", "hands")

missed = False
with tempfile.TemporaryDirectory() as folder:
    os.environ["XDG_CONFIG_HOME"] = folder  # no calibration but the default
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}")
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(figure, flush=True)
            missed |= figure.missed
sys.exit(missed)
