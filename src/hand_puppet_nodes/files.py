"""Bounded reads, atomic writes, and where the product's own files are."""

import os
import re
import shutil
import sys
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from hand_puppet_nodes.errors import PuppetError, listing

MEGABYTE = 2**20
EXPORT_SUFFIXES = (".glb", ".gltf", ".bvh", ".fbx", ".vrma")
CLIP_SUFFIXES = (*EXPORT_SUFFIXES, ".vrm")
OUTPUT_SUFFIXES = (*EXPORT_SUFFIXES, ".png", ".yaml")  # a job also writes pictures and contacts

_PACKAGE = Path(__file__).parent
# A wheel carries launch/ and config/ inside the package; a checkout has them at its root.
SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.resolve().parents[1]

_FOLDER = "hand_puppet"
# Windows takes these for devices, in any folder and whatever follows a dot.
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def user_folder(kind: Literal["data", "config", "cache"]) -> Path:
    """Hand Puppet's folder of this kind. An XDG variable moves it, on any system."""
    if base := os.environ.get(f"XDG_{kind.upper()}_HOME"):
        return Path(base, _FOLDER)
    from platformdirs import PlatformDirs  # which would slow --help

    return Path(getattr(PlatformDirs(_FOLDER, appauthor=False), f"user_{kind}_dir"))


def user_path(text: str | os.PathLike[str], purpose: str) -> Path:
    """A path as a user gave it, where no shell may have expanded its `~`."""
    if not text:
        raise PuppetError(f"the {purpose} is empty; give a file's path")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)


def is_written_out(role_map: str) -> bool:
    """Whether a role map is given as text, such as `head: Skull`, rather than as a file's name."""
    return ": " in role_map and not role_map.lower().endswith((".yaml", ".yml"))


def names_file(argument: str, value: str) -> bool:
    """Whether this value of a command's argument or a parameter is the name of a file."""
    if argument.endswith("roles"):
        return bool(value) and not is_written_out(value)
    if argument == "scheme":
        return value.lower().endswith((".yaml", ".yml"))
    return bool(value) and (argument in ("path", "character") or argument.endswith("_file"))


def file_name(text: str) -> str:
    """Turns a user's text into a single file name that is safe on any system."""
    plain = re.sub(r"[^\w .()+,=-]", "_", text)
    name = plain.encode()[-200:].decode(errors="ignore").strip(" .")
    return f"_{name}" if not name or _DEVICE.match(name) else name


def sqlite_uri(path: Path, query: str) -> str:
    """A file's URI for SQLite, which refuses the host that `as_uri` gives a network drive."""
    return f"file:{quote(os.fsencode(path.resolve()), safe='')}?{query}"


def without_counter(stem: str) -> str:
    """Removes the counter that a browser adds when it saves `walk.bvh` as `walk (1).bvh`."""
    return re.sub(r"(?<=\S) ?\(\d{1,3}\)$", "", stem)


def check_output(output: Path, suffixes: Sequence[str], *inputs: Path | str | None) -> None:
    """Refuses an output path that has the wrong suffix, has no folder, or is one of the inputs.

    Inputs that are None or empty are ignored.
    """
    if output.suffix.lower() not in suffixes:
        kinds = listing(suffixes)
        raise PuppetError(f"{output}: this command writes {kinds} files; end the name with that")
    if sys.platform == "win32" and (_DEVICE.match(output.name) or {*output.name} & {*'<>:"|?*'}):
        raise PuppetError(f"{output}: Windows does not allow this name; choose another")
    if not output.parent.is_dir():
        raise PuppetError(f"{output}: the folder {output.parent} does not exist")
    if any(is_same_file(output, path) for path in inputs if path):
        raise PuppetError(f"{output}: is also an input; choose another name")


def is_same_file(path: Path, other: Path | str) -> bool:
    """Whether two paths name one file, through a link or another spelling."""
    other = user_path(other, "path")
    try:
        return path.resolve() == other.resolve() or path.samefile(other)
    except (OSError, ValueError, RuntimeError):
        return False


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PuppetError(f"{path}: cannot be made: {error.strerror}") from error


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise PuppetError("is a folder, not a file" if path.is_dir() else "no such file")
        if path.stat().st_size > limit:
            raise PuppetError(f"is larger than the limit of {limit // MEGABYTE} MB")
        return path.read_bytes()
    except OSError as error:
        raise PuppetError(f"cannot be read: {error.strerror}") from error


def read_text(path: Path, limit: int) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PuppetError(f"is not UTF-8 text at byte {error.start}; save it as UTF-8") from error


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.parent / _draft_name(path, os.urandom(8).hex())
    try:
        file = draft.open("xb")
        try:
            with file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            move(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise PuppetError(f"{path}: cannot be written: {error.strerror}") from error


def remove_drafts(path: Path) -> None:
    """Removes the temporary files left by a process that was killed while writing this file."""
    with suppress(OSError):
        for draft in path.parent.glob(_draft_name(path, "*")):
            draft.unlink()


def _draft_name(path: Path, mark: str) -> str:
    return f".{zlib.crc32(os.fsencode(path.name)):x}-{mark}.part"


def move(source: Path, target: Path) -> Path:
    """Renames a file over another.

    It retries on Windows, which refuses while either file is open, and whose virus scanner opens
    every new file.
    """
    if sys.platform == "win32":
        for pause in _RETRY_SECONDS:
            try:
                return source.replace(target)
            except PermissionError as error:
                refusal = error
                time.sleep(pause)
        refusal.strerror = "it is read-only, or open in another program"
        raise refusal
    return source.replace(target)


def keep_newest(store: Path, count: int) -> None:
    """Deletes all but the newest `count` subfolders of `store`."""
    for old in sorted(store.iterdir(), key=lambda path: -path.stat().st_mtime)[count:]:
        shutil.rmtree(old, ignore_errors=True)
