"""Every benchmark, or those named, each beside its peer: `make bench ARGS="latency solve"`."""

import importlib
import os
import sys
import tempfile

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# And "endurance", if it is named.
BENCHMARKS = (
    "kills",  # it forks, so it comes before any thread
    "latency",
    "recording",
    "recovery",
    "solve",
    "perform",
    "walking",
    "hands",
    "keys",
    "posing",
    "fingers",
    "deform",
    "heavy_mesh",
    "orientation",
)

missed = False
with tempfile.TemporaryDirectory() as folder:
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):  # not the user's calibration or takes
        os.environ[variable] = folder
    for name in sys.argv[1:] or BENCHMARKS:
        print(f"\n{name}")
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(figure, flush=True)
            missed |= figure.missed
sys.exit(missed)
