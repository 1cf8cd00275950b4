"""Every benchmark, or those named, in one table: `make bench ARGS="latency solve"`.

The table has the figures with a peer or a target. All of them go to stderr as they come.
"""

import importlib
import os
import sys
import tempfile

from benchmarks.figure import Share, table

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The long ones run only if they are named: "endurance", "kills" and "fuzzing".
BENCHMARKS = (
    "startup",
    "latency",
    "shot_latency",
    "recording",
    "recovery",
    "solve",
    "binding",
    "perform",
    "walking",
    "gaits",
    "hands",
    "keys",
    "blender",
    "cleaning",
    "curves",
    "posing",
    "shot",
    "faces",
    "fingers",
    "deform",
    "heavy_mesh",
    "orientation",
)

rows = []
with tempfile.TemporaryDirectory() as folder:
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):  # not the user's calibration or takes
        os.environ[variable] = folder
    for name in sys.argv[1:] or BENCHMARKS:
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(name, *filter(None, figure.cells()), sep="; ", file=sys.stderr)
            rows += [(name, figure)] if figure.target or isinstance(figure, Share) else []
print(table(rows))
sys.exit(any(figure.missed for _, figure in rows))
