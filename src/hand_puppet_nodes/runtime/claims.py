"""One graph to a namespace, since two would answer the same calls and record each other's hands.

A claim is a lock on a file of the user's, which the system frees however its holder ends. With ROS
on Linux it is an abstract socket's name, which reaches as DDS does: over loopback, for every user.
"""

import errno
import hashlib
import os
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import make_folder, user_folder
from hand_puppet_nodes.runtime.environment import without_ros

# Drivers, viewers and bag recorders may be added to a graph in any number.
_ONE_OF_EACH = (
    *("hand_identifier", "puppet_mapper", "balance_controller", "ik_solver"),
    *("grabber", "mesh_deformer", "keyframe_recorder", "face_controller"),
)
_PATIENCE = 2.0  # seconds, for the nodes of a launch that was killed to finish saving


def claim_nodes(nodes: Iterable[tuple[str, str]], held: ExitStack) -> None:
    """Claims the names of some nodes before they start, given each executable and full name.

    A launch of a whole graph names itself in HAND_PUPPET_LAUNCH, so that its processes take the
    namespace together, and a second one is refused together with its drivers. Nothing can join a
    graph on the local bus, so there every launch takes its namespaces.
    """
    launch, owners = os.environ.get("HAND_PUPPET_LAUNCH", ""), {}
    for executable, name in nodes:
        if launch or without_ros():
            owners[str(PurePosixPath(name).parent)] = "" if without_ros() else launch
        if executable in _ONE_OF_EACH:
            owners[name] = ""
    for name in sorted(owners):  # so that of two launches at one moment, one gets them all
        if not claim(name, held, owners[name]):
            raise PuppetError(
                f"{name} is already running in another launch; close that, or keep this one "
                "apart with another namespace and port, such as namespace:=second port:=8766"
            )


def claim(name: str, held: ExitStack, owner: str = "") -> bool:
    """Claims a name in this ROS domain.

    Returns whether it was free, or held for the same `owner`.
    """
    deadline = time.monotonic() + _PATIENCE
    while not _bind(_address(name), held):
        if owner and _is_bound(_address(name, owner)):
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    if owner:
        _bind(_address(name, owner), held)
    return True


def running_folder() -> Path:
    """The private folder for the locks and addresses of this user's running graphs."""
    make_folder(folder := user_folder("cache") / "running")
    folder.chmod(0o700)  # on Windows, the user's own folders are private as they are
    return folder


def _address(*words: str) -> str | Path:
    domain = "local" if without_ros() else os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    digest = hashlib.sha256(ascii([domain, *words]).encode()).hexdigest()
    is_socket = sys.platform == "linux" and not without_ros()
    return f"\0hand_puppet/{digest}" if is_socket else running_folder() / f"{digest}.lock"


def _lock(path: Path, held: ExitStack) -> bool:
    try:
        held.enter_context(FileLock(path, blocking=False, thread_local=False))
    except Timeout:
        return False
    except OSError as error:
        raise PuppetError(f"{path}: cannot be locked: {error.strerror}") from error
    return True


def _bind(address: str | Path, held: ExitStack) -> bool:
    if sys.platform != "linux" or isinstance(address, Path):
        return _lock(Path(address), held)
    holder = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    try:
        holder.bind(address)
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    held.enter_context(holder)
    return True


def _is_bound(address: str | Path) -> bool:
    if sys.platform != "linux" or isinstance(address, Path):
        with ExitStack() as trial:
            return not _lock(Path(address), trial)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as asker:
        return asker.connect_ex(address) == 0
