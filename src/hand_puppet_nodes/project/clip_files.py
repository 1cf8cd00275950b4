"""The clip files that a project uses. It keeps a copy of each, so the original may go."""

import zlib
from contextlib import suppress
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.files import (
    MEGABYTE,
    file_name,
    keep_newest,
    make_folder,
    read_bytes,
    user_folder,
    write_atomically,
)
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.gltf_container import LARGEST_FILE
from hand_puppet_nodes.project.contents import key_of
from hand_puppet_nodes.project.store import Store, is_project
from hand_puppet_nodes.shot.model import StoredFile

_KEPT = 20  # copies in the cache


def describe_file(path: Path) -> StoredFile:
    """Names a file by its size, its time and its first megabyte, which is quick for any size."""
    if not path.is_file():
        raise PuppetError(f"{path}: no such file")
    facts = f"{fingerprint(path)} {path.stat().st_mtime_ns}"
    return StoredFile(printable(path.name), key_of(facts.encode()), str(path))


def fingerprint(path: Path) -> str:
    """Identifies a file by its size and first megabyte, so that a copy has the same one."""
    with concerning(path), path.open("rb") as file:
        return f"file {path.stat().st_size} {zlib.crc32(file.read(MEGABYTE)):08x}"


def content_of(file: StoredFile) -> bytes:
    """The bytes to store for a clip file.

    A `.gltf` is packed with the files that it names. A project, or a file that cannot be read,
    gives no bytes.
    """
    path = Path(file.path)
    with suppress(PuppetError):
        if path.suffix.lower() == ".gltf":
            return read_gltf(path).to_glb()
        return b"" if is_project(path) else read_bytes(path, LARGEST_FILE)
    return b""


def path_of(store: Store, file: StoredFile) -> Path:
    """The path to read a clip from: the original if it is unchanged, or else the project's copy."""
    with suppress(PuppetError, OSError):
        if is_project(own := Path(file.path)) or describe_file(own).key == file.key:
            return own
    name = Path(file_name(file.name))
    name = name.with_suffix(".glb") if name.suffix.lower() == ".gltf" else name
    if not (path := user_folder("cache") / "stored_clips" / file.key / name).is_file():
        if not (content := store.blob(file.key)):
            raise PuppetError(f"{file.name} has gone, and the project has no copy; open it again")
        make_folder(path.parent)
        write_atomically(path, content)
        keep_newest(path.parents[1], _KEPT)
    return path
