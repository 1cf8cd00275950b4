"""MediaPipe's hand model, put together from the last official wheel that holds its parts."""

import os
import subprocess
import sys
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

from tests.support.data import need

# Read now, before a test is given a home of its own.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hand_puppet_tests"
VERSION = "0.10.21"
PARTS = {
    "hand_detector.tflite": "palm_detection/palm_detection_full.tflite",
    "hand_landmarks_detector.tflite": "hand_landmark/hand_landmark_full.tflite",
}


def hand_model():
    need(find_spec("mediapipe"), "mediapipe")
    model = CACHE / f"hand_landmarker-{VERSION}.task"
    if not model.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            _build(Path(folder)).replace(model)
    return model


def _build(folder):
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    which = ["--python-version=3.11", "--platform=manylinux_2_28_x86_64", f"mediapipe=={VERSION}"]
    need(not subprocess.run(download + which).returncode, f"the wheel of mediapipe {VERSION}")
    with (
        zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel,
        zipfile.ZipFile(folder / "model", "w") as bundle,
    ):
        for name, part in PARTS.items():
            bundle.writestr(name, wheel.read(f"mediapipe/modules/{part}"))
    return folder / "model"
