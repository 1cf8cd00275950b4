"""The Wiimote driver's settings."""

from dataclasses import dataclass

from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class WiimoteSettings(Settings):
    log: str = setting("", "A CSV or HDF5 log to play; empty for the device.", fixed=True)
    remote: int = setting(
        1, "Which of those that are connected, or in the log.", within=(1, 16), fixed=True
    )
    sensitivity: float = setting(
        20.0,
        "Slow counts for a degree a second; 0 for what the MotionPlus has stored.",
        within=(0, 100),
        fixed=True,
    )
    rate: float = setting(
        100.0, "Rows a second, for a log that has no times.", within=(10, 2000), fixed=True
    )
    loop: bool = setting(True, "Play a log again and again.", fixed=True)
    wait_for_pose: bool = setting(False, "Begin once the graph publishes a pose.", fixed=True)
