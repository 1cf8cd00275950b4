"""An FBX file as glTF. The reader is native code that can crash, so it has its own process."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import read_bytes
from hand_puppet_nodes.formats.gltf import LARGEST_FILE, Gltf

MOST_SECONDS = 120


def read_fbx(path: Path, with_clips: bool = True) -> Gltf:
    """Reads an FBX as glTF: in metres, with y up, in its bind pose, and with its takes sampled."""
    content = read_bytes(path, LARGEST_FILE)
    if not importlib.util.find_spec("ufbx"):
        raise PuppetError('reading FBX needs an extra; run `pip install ".[fbx]"` in the clone')
    command = [
        sys.executable,
        "-P",
        "-m",
        f"{__package__}.from_process",
        str(path.resolve().parent),
    ]
    command += ["clips"] if with_clips else []
    try:
        reader = subprocess.run(command, input=content, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise PuppetError(
            f"was not read within {MOST_SECONDS} s; export less of it, or export it as GLB"
        ) from error
    if reader.returncode:
        causes = [
            f"exit code {reader.returncode}",
            *reader.stderr.decode(errors="replace").splitlines(),
        ]
        raise PuppetError(f"crashed the FBX reader ({causes[-1]}); export it again, or as GLB")
    answer: Gltf | str = msgspec.msgpack.decode(reader.stdout, type=Gltf | str)
    if isinstance(answer, str):
        raise PuppetError(answer)
    return answer
