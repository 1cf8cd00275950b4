"""One graph to a namespace, since two would answer the same calls and record each other's hands.

A claim is a name bound among Linux's abstract sockets. Such a name reaches as far as loopback does,
whoever the user is, and the system frees it however its holder ends.
"""

import errno
import hashlib
import os
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import PurePosixPath

from hand_puppet_nodes.errors import PuppetError

# Drivers, viewers and bag recorders may be added to a graph in any number.
_ONE_OF_EACH = (
    *("hand_identifier", "puppet_mapper", "balance_controller", "ik_solver"),
    *("grabber", "mesh_deformer", "keyframe_recorder"),
)
_PATIENCE = 2.0  # seconds, for the nodes of a launch that was killed to finish saving


def claim_nodes(nodes: Iterable[tuple[str, str]], held: ExitStack) -> None:
    """Each is an executable and its full name. Call this before any of them starts.

    A launch of a whole graph names itself in HAND_PUPPET_LAUNCH, so that its processes take the
    namespace together, and a second one is refused together with its drivers.
    """
    launch, owners = os.environ.get("HAND_PUPPET_LAUNCH", ""), {}
    for executable, name in nodes:
        if launch:
            owners[str(PurePosixPath(name).parent)] = launch
        if executable in _ONE_OF_EACH:
            owners[name] = ""
    for name in sorted(owners):  # so that of two launches at one moment, one gets them all
        if not claim(name, held, owners[name]):
            raise PuppetError(
                f"{name} is already running in another launch; close that, or keep this one "
                "apart with another namespace and port, such as namespace:=second port:=8766"
            )


def claim(name: str, held: ExitStack, owner: str = "") -> bool:
    """Whether the name was free in this ROS domain, or is held for the same owner."""
    if sys.platform != "linux":
        return True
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


def _address(*words: str) -> str:
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    return f"\0hand_puppet/{hashlib.sha256(ascii([domain, *words]).encode()).hexdigest()}"


def _bind(address: str, held: ExitStack) -> bool:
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


def _is_bound(address: str) -> bool:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as asker:
        return asker.connect_ex(address) == 0
