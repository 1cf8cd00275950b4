"""What a process settles before it has a bus: which one, and how far DDS reaches."""

import atexit
import importlib.util
import os
import signal
import sys
from types import FrameType

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import SHARE

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_PROFILE_NAMES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_PROFILE = str(SHARE / "config" / "loopback_dds.xml")
_RESPAWNED = "HAND_PUPPET_RESPAWNED"
_WHEELS_PREPARED = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"


def other_hosts() -> str:
    """Describes the other hosts that the user has asked DDS to reach, or is empty if none.

    ROS's own range does not count as asking, since a sourced install sets it to SUBNET.
    """
    discovery = os.environ.get("HAND_PUPPET_DISCOVERY", "").lower()
    if discovery not in ("", "localhost", "subnet"):
        raise PuppetError(f"HAND_PUPPET_DISCOVERY must be localhost or subnet, not '{discovery}'")
    return "the subnet" if discovery == "subnet" else os.environ.get("ROS_STATIC_PEERS", "").strip()


def stay_on_loopback() -> None:
    """Sets the environment so that DDS reaches only this machine, and any hosts asked for."""
    hosts = other_hosts()
    if os.environ.get(_RANGE) == "OFF":
        return
    os.environ.pop("ROS_LOCALHOST_ONLY", None)  # which would override the range
    if not hosts:
        _use_loopback_profile()
        return
    os.environ[_RANGE] = "SUBNET" if hosts == "the subnet" else "LOCALHOST"
    for name in _PROFILE_NAMES:
        if os.environ.get(name) == _PROFILE:
            del os.environ[name]


def _use_loopback_profile() -> None:
    from importlib.metadata import distributions  # which would slow --help

    fast_dds = "fastrtps" in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps")
    # Fast DDS's own LOCALHOST range still binds every interface, so it gets a profile instead.
    os.environ[_RANGE] = "SYSTEM_DEFAULT" if fast_dds else "LOCALHOST"
    for name in ("ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", *_PROFILE_NAMES):
        os.environ.pop(name, None)
    os.environ[_PROFILE_NAMES[0]] = _PROFILE
    majors = [int(found.version.split(".")[0]) for found in distributions(name="rclpy")]
    if min(majors, default=0) < 9 or os.environ.get("ROS_DISTRO", "z") < "kilted":
        os.environ[_PROFILE_NAMES[1]] = _PROFILE  # its name up to Jazzy


def without_ros() -> str:
    """Why this process uses the local bus, or empty if it uses ROS."""
    choice = os.environ.get("HAND_PUPPET_BUS", "").lower()
    if choice not in ("", "local", "ros"):
        raise PuppetError(f"HAND_PUPPET_BUS must be local or ros, not '{choice}'")
    if choice == "local":
        return "HAND_PUPPET_BUS is local"
    if importlib.util.find_spec("rclpy"):
        return ""
    if choice == "ros":
        raise PuppetError("HAND_PUPPET_BUS is ros, but rclpy is not installed")
    return "rclpy is not installed"


def require_ros(purpose: str) -> None:
    if reason := without_ros():
        raise PuppetError(f"{purpose} needs ROS 2, and {reason}")


def respawned() -> bool:
    """Whether this process replaces one that ended during the same launch."""
    return os.environ.get(_RESPAWNED) == "1"


def mark_respawned(again: bool) -> None:
    os.environ[_RESPAWNED] = str(int(again))


def outside_environment(again: bool) -> dict[str, str]:
    """The environment for an outside program, which is being restarted if `again`."""
    variables = {**os.environ, _RESPAWNED: str(int(again))}
    # The ROS wheels put their libraries on the path, where a program may need those of its own ROS.
    if variables.pop(_WHEELS_PREPARED, None):
        ours = (f"{sys.prefix}/lib", f"{os.path.realpath(sys.prefix)}/lib")
        folders = variables.get("LD_LIBRARY_PATH", "").split(":")
        variables["LD_LIBRARY_PATH"] = ":".join(f for f in folders if not f.startswith(ours))
    return variables


class Shutdown:
    """Handles Ctrl-C and SIGTERM. Until `armed`, nothing needs tidying, so they exit at once."""

    def __init__(self) -> None:
        # Plain flags: a handler that took a lock could wait on the code it interrupted.
        self.armed = self.requested = False
        numbers = [signal.SIGINT, signal.SIGTERM]
        if sys.platform == "win32":
            numbers.append(signal.SIGBREAK)
        for number in numbers:
            signal.signal(number, self._handle)
            # Python drops its handlers as it exits, and `ros2 launch` may repeat a Ctrl-C.
            atexit.register(signal.signal, number, signal.SIG_IGN)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if not self.armed:
            os._exit(0)  # an exception raised here could surface inside an import or a compile
        self.requested = True
