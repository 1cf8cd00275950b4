"""Takes that are made from other takes, and so have poses but no hands."""

from datetime import datetime

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.clip import Clip
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.project import LONGEST_NAME
from hand_puppet_nodes.takes.store import Store, chunks_of
from hand_puppet_nodes.takes.tracks import POSES

NO_HANDS = 0  # as a take's `hands`; no take has this id


def place_in_shot(take: Take) -> float:
    """Seconds at which its trimmed part begins, and so whatever is made from that."""
    return take.begins + (take.trim[0] if take.trim else 0.0)


def write_take(
    store: Store, number: int, name: str, rig: Rig, clip: Clip, begins: float = 0.0
) -> Take:
    """Saves its poses under a `Project.new_id`. It is for the project's owner to list it."""
    stamps = (SECOND + np.rint(clip.times * SECOND).astype(np.int64)).tolist()
    if stamps[-1] - stamps[0] > LONGEST:
        raise PuppetError(f"{name} would be over the limit of {LONGEST // SECOND // 60} minutes")
    poses = [Pose(stamp, rig.id, joints) for stamp, joints in zip(stamps, clip.joints, strict=True)]
    store.save(chunks_of(number, POSES, poses))
    created = datetime.now().astimezone().isoformat(timespec="seconds")
    name = name[:LONGEST_NAME]
    return Take(
        number, name, created, rig.id, rig.name, NO_HANDS, stamps[0], stamps[-1], begins=begins
    )


def require_hands(take: Take) -> None:
    if take.hands == NO_HANDS:
        raise PuppetError(
            f"{take.name} was made from other takes, so it has no hands to solve again; "
            "solve those, or retarget it"
        )
