"""The editor's jobs that clean up a strip or check it.

A time here counts from the strip's start, at the speed that the strip plays.
"""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from hand_puppet_nodes.cleaning.check import check
from hand_puppet_nodes.cleaning.rekeying import rekeyed
from hand_puppet_nodes.cleaning.settings import Finding, Mirror, Retime, Tool
from hand_puppet_nodes.cleaning.subject import Subject
from hand_puppet_nodes.cleaning.tools import apply
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.face.channels import mirrored
from hand_puppet_nodes.face.curves import Columns, columns_of, frames_of, resampled
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import Progress, RigClip
from hand_puppet_nodes.motion.motion import ROTATION, require_room
from hand_puppet_nodes.pipeline.sources import retargeted
from hand_puppet_nodes.posing.motions import motion_of
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.assets import keys_on, read_rig, read_samples, write_take
from hand_puppet_nodes.project.characters import stored_rig
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.keys import read_keys
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.cleaned import Cleaned
from hand_puppet_nodes.shot.model import SAME_TIME, Actor, KeysSource, Strip, Track, frame_rate
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.sources import KeySampler, Samples

_MOST_FINDINGS = 500  # of a strip


@dataclass(frozen=True, eq=False)
class _Loaded:
    """A strip with its source loaded, which converts to and from the clean-up tools' `Subject`."""

    rig: ActorRig
    track: Track
    strip: Strip
    keys: KeySampler | None
    samples: Samples  # of its whole source
    used: slice  # the frames that it plays between

    @classmethod
    def of(cls, store: Store, work: Work, actor: Actor, track: Track, strip: Strip) -> "_Loaded":
        rig, keys = read_rig(store, stored_rig(store, actor.rig)), None
        if isinstance(source := strip.source, KeysSource):
            keys = keys_on(store, read_keys(store, source), rig, track.additive)
            require_room(keys.timeline.length, len(rig.standing))
            frames = np.arange(keys.timeline.length + 1)
            local_poses = np.array([*map(keys.player.local_pose, frames.tolist())])
            samples = Samples(frames / float(frame_rate(keys.timeline.fps)), local_poses)
        else:
            kept = read_samples(store, work, source, rig.rig)
            samples = kept or retargeted(store, work, source, actor.rig)
        first = max(int(np.searchsorted(samples.times, strip.first + SAME_TIME)) - 1, 0)
        last = int(np.searchsorted(samples.times, strip.last - SAME_TIME))
        return cls(rig, track, strip, keys, samples, slice(first, last + 1))

    @property
    def begins(self) -> float:
        """The time in the source of the first frame that the strip uses, in seconds."""
        return float(self.samples.times[self.used.start])

    @property
    def early(self) -> float:
        """How many seconds before the strip's start that first frame plays."""
        return (self.strip.first - self.begins) / self.strip.speed

    def subject(self) -> Subject:
        rig, times = self.rig.rig, self.samples.times[self.used] - self.begins
        require_room(len(times), len(self.rig.standing))
        local_poses = self._flipped(self.samples.local_poses[self.used])
        motion = motion_of(rig, times / self.strip.speed, local_poses)
        rig = replace(rig, skeleton=replace(rig.skeleton, rotations=motion.rest[:, ROTATION]))
        subject = Subject.of(motion, rig, motion.rest, on_stage=True)
        # What is added to other motion stands on nothing.
        return (
            replace(subject, legs=[], down=subject.down[:, :0]) if self.track.additive else subject
        )

    def local_poses(self, subject: Subject) -> Floats:
        motion = subject.motion
        hips = np.insert(motion.world[:, [subject.hips], :3], 3, 0, axis=2)
        return self._flipped(np.concatenate([motion.poses[..., ROTATION], hips], axis=1)).astype(
            float
        )

    def face(self, was: Subject, now: Subject, tool: Tool) -> Columns:
        """The face's channels after a tool: retimed with the body, and mirrored with the head."""
        own = {name: column[self.used] for name, column in self.samples.face.items()}
        if isinstance(tool, Mirror) and own:
            scope = was.scope(tool)
            image = columns_of(map(mirrored, frames_of(own, len(now.origins))))
            weight = scope.weights() * (was.rig.parts["head"] in scope.joints)
            own = {n: own.get(n, 0) * (1 - weight) + image.get(n, 0) * weight for n in own | image}
        return resampled(own, was.motion.times, now.origins)

    def findings(self, subject: Subject) -> list[Finding]:
        """The findings on the parts that the track plays. An additive track has only jitter."""
        rows, track = self.rig.mask(self.track.parts), self.track
        found = [
            one
            for one in ([] if self.rig.is_rigid else check(subject))
            if rows[self.rig.parts.joints([one.part])].any()
            and (one.kind == "jitter" or not track.additive)
        ]
        largest = {*map(id, sorted(found, key=lambda one: -one.size)[:_MOST_FINDINGS])}
        return [one.mapped(lambda time: time - self.early) for one in found if id(one) in largest]

    def _flipped(self, local_poses: Floats) -> Floats:
        if not self.strip.mirror:
            return local_poses
        image: Floats = local_poses[:, [*self.rig.body.anatomy.twins, -1]] * (-1, 1, -1, 1)
        image[:, -1] *= -1
        return image


def clean_strip(
    store: Store,
    number: int,
    work: Work,
    actor: Actor,
    track: Track,
    strip: Strip,
    tool: Tool,
    checks: bool,
    progress: Progress,
) -> Cleaned:
    """Applies a clean-up tool to a strip.

    Keys stay keys, and any other source becomes the new take `number`.
    """
    with concerning(strip.name):
        loaded = _Loaded.of(store, work, actor, track, strip)
        was = loaded.subject()
        start, end = (
            min(max(seconds + loaded.early, 0.0), was.motion.duration) if seconds >= 0 else seconds
            for seconds in (tool.start, tool.end)
        )
        tool = replace(tool, start=start, end=end)
        if isinstance(tool, Retime):
            tool = tool.mapped(lambda seconds: seconds + loaded.early)
        progress(0.3)
        now = apply(was, tool)
        progress(0.7)
        local_poses, used, whole = loaded.local_poses(now), loaded.used, loaded.samples
        grown = (now.motion.duration - was.motion.duration) * strip.speed
        findings = loaded.findings(now) if checks else None
        if loaded.keys:
            frames = np.arange(len(whole.times))
            origins = np.interp(now.origins, was.motion.times, frames[used])
            origins = np.r_[frames[: used.start], origins, frames[used.stop :]]
            after = [whole.local_poses[: used.start], local_poses, whole.local_poses[used.stop :]]
            keys = rekeyed(loaded.keys.timeline, whole.local_poses, np.concatenate(after), origins)
            strip = structs.replace(strip, length=strip.length + grown, last=strip.last + grown)
            return Cleaned(keys, strip, now.notes, findings)
        joints = np.array([*map(loaded.rig.body.pose, local_poses)])
        clip = RigClip(now.motion.times * strip.speed, joints, loaded.face(was, now, tool))
        take = write_take(store, number, strip.name, loaded.rig.rig, clip)
    first = max(strip.first - loaded.begins, 0.0)
    last = first + strip.last - strip.first + grown
    strip = structs.replace(strip, length=max(take.duration, last), first=first, last=last)
    return Cleaned(structs.replace(take, listed=False), strip, now.notes, findings)


def squeezed_keys(
    store: Store, timeline: Timeline, additive: bool, length: int, progress: Progress
) -> Timeline:
    """Retimes keys to `length` frames by keying them afresh, for when they would collide."""
    player = keys_on(store, timeline, rig := read_rig(store, timeline.rig), additive).player
    require_room(timeline.length, len(rig.standing))
    frames, origins = np.arange(timeline.length + 1), np.linspace(0, timeline.length, length + 1)
    before, after = (np.array([*map(player.local_pose, one.tolist())]) for one in (frames, origins))
    return rekeyed(timeline, before, after, origins)


def check_strips(
    store: Store, work: Work, actor: Actor, strips: list[tuple[Track, Strip]], progress: Progress
) -> list[list[Finding]]:
    found = []
    for number, (track, strip) in enumerate(strips):
        progress(number / len(strips))
        with concerning(strip.name):
            loaded = _Loaded.of(store, work, actor, track, strip)
            found.append(loaded.findings(loaded.subject()))
    return found
