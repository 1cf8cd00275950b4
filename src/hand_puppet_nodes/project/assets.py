"""Loading a shot's rigs and motion from a project. It is slow, so the editor uses a thread."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.curves import Collector, frames_of
from hand_puppet_nodes.formats.gltf import reporting_damage
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.posing.body import at_rest
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.chunks import MOST_ROWS, POSES
from hand_puppet_nodes.project.contents import Work, retargeted_key
from hand_puppet_nodes.project.store import Store, chunks_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.rig.skin import NO_SKIN
from hand_puppet_nodes.shot.kernels import warm_up
from hand_puppet_nodes.shot.model import Source, TakeSource
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.sources import KeySampler, Samples
from hand_puppet_nodes.shot.takes import LONGEST_NAME, NO_HANDS, Take, today


class _StoredSamples(msgspec.Struct, array_like=True):
    times: bytes
    local_poses: bytes
    face: dict[str, bytes] = {}


def read_rig(store: Store, rig: Rig) -> ActorRig:
    skin = NO_SKIN
    with suppress(PuppetError):  # its model is on another host; the bones will do
        skin = stored_character(store, rig.id).skin if rig.skeleton.names[1:] else skin
    actor = ActorRig(rig, skin)
    warm_up(actor.standing)
    actor.body.pose(actor.standing)
    return actor


def keys_on(store: Store, timeline: Timeline, rig: ActorRig, additive: bool) -> KeySampler:
    """A sampler for keys on this rig. Keys that were made on another are refitted."""
    if timeline.rig.id != rig.rig.id:
        from hand_puppet_nodes.posing import motions  # slow to import, and seldom needed

        if additive:
            timeline = motions.offsets_refitted(timeline, rig.rig)
        else:
            timeline = motions.refitted(timeline, read_rig(store, timeline.rig).body, rig.body)
    return KeySampler(timeline, rig, additive)


def read_samples(store: Store, work: Work, source: Source, rig: Rig) -> Samples | None:
    """A take's or a clip's motion on this rig, or None if it has yet to be retargeted."""
    if isinstance(source, TakeSource) and (take := work.take(source.take)).rig == rig.id:
        return take_samples(store, take, rig)
    if not (content := store.blob(retargeted_key(source, rig.id))):
        return None
    with reporting_damage():
        stored = msgspec.msgpack.decode(zlib.decompress(content), type=_StoredSamples)
        seconds = np.frombuffer(stored.times, "<f8").astype(float)
        shape = len(seconds), len(rig.skeleton.names) + 1, 4
        local_poses = np.frombuffer(stored.local_poses, "<f4").astype(np.float32).reshape(shape)
        face = {
            n: np.frombuffer(one, "<f4").reshape(len(seconds)) for n, one in stored.face.items()
        }
        return Samples(seconds, local_poses, face)


def save_samples(store: Store, source: Source, rig: int, samples: Samples) -> None:
    """Stores a source's retargeted motion, for `read_samples` to find."""
    arrays = samples.times.astype("<f8").tobytes(), samples.local_poses.astype("<f4").tobytes()
    face = {name: column.astype("<f4").tobytes() for name, column in samples.face.items()}
    content = msgspec.msgpack.encode(_StoredSamples(*arrays, face))
    store.save(blobs={retargeted_key(source, rig): zlib.compress(content, 1)})


def take_samples(store: Store, take: Take, rig: Rig) -> Samples:
    """A take's poses, mapped from a temporary file, since an hour of them would fill memory."""
    count, poses, stamps = len(rig.skeleton.names), store.read(take.id, POSES), list[int]()
    joints, face = [*take.joints] or [*range(count)], Collector()
    with tempfile.TemporaryFile() as file:
        while part := [*islice(poses, MOST_ROWS)]:
            if max(joints) >= count or any(len(pose.joints) != len(joints) for pose in part):
                raise PuppetError(f"{take.name}: its poses do not fit its character")
            rows = np.zeros((len(part), count, 7), np.float32)
            rows[:, joints] = [pose.joints for pose in part]
            local_poses = local_poses_of(rig, rows)
            missing = np.setdiff1d(range(count), joints)
            local_poses[:, missing] = IDENTITY
            local_poses[:, -1] = (
                local_poses[:, -1] if rig.roles["hips"] in joints else at_rest(rig)[-1]
            )
            file.write(local_poses.tobytes())
            for pose in part:
                stamps.append(pose.stamp)
                face.add(pose.face)
        if not stamps:
            raise PuppetError(f"{take.name} has no poses; solve it again")
        file.flush()
        mapped = np.memmap(file, np.float32, "r+", shape=(len(stamps), count + 1, 4))
    return Samples((np.array(stamps) - take.start) / SECOND, np.asarray(mapped), face.columns())


def take_faces(store: Store, take: Take) -> Iterator[FaceFrame]:
    return (FaceFrame(pose.stamp, "", pose.face) for pose in store.read(take.id, POSES))


def write_take(
    store: Store, number: int, name: str, rig: Rig, clip: RigClip, begins: float = 0.0
) -> Take:
    """Stores a clip's poses as a take with no hands. The caller adds the take to the `Work`."""
    stamps = (SECOND + np.rint(clip.times * SECOND).astype(np.int64)).tolist()
    if stamps[-1] - stamps[0] > LONGEST:
        raise PuppetError(f"{name} would be over the limit of {LONGEST // SECOND // 60} minutes")
    frames = zip(stamps, clip.joints, frames_of(clip.face, len(stamps)), strict=True)
    poses = [RigPose(stamp, rig.id, joints, face) for stamp, joints, face in frames]
    store.save(chunks_of(number, POSES, poses))
    facts = today(), rig.id, rig.name, NO_HANDS, stamps[0], stamps[-1]
    return Take(number, name[:LONGEST_NAME], *facts, begins=begins)
