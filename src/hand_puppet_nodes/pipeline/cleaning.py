"""Running the clean-up tools and the checks on a clip that has been applied to a character."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import add

import numpy as np

from hand_puppet_nodes.cleaning.check import check
from hand_puppet_nodes.cleaning.settings import Finding, Mirror, Retime, Tool, Trim, require_times
from hand_puppet_nodes.cleaning.subject import Subject
from hand_puppet_nodes.cleaning.tools import apply
from hand_puppet_nodes.formats.tracks import GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.actor import FOOT_PARTS
from hand_puppet_nodes.motion.contacts import detect
from hand_puppet_nodes.motion.own_rig import rig_in
from hand_puppet_nodes.pipeline.applying import Applied
from hand_puppet_nodes.pipeline.clips import timing


def subject_of(applied: Applied) -> Subject:
    motion = applied.footage.plain
    rig = rig_in(motion, applied.roles, applied.standing)
    return Subject.of(motion, rig, applied.standing, applied.contacts)


def edited(applied: Applied, tools: Sequence[Tool]) -> tuple[Applied, list[str]]:
    """Applies the tools in order. Returns the edited clip, and the tools' notes."""
    subject, begins = subject_of(applied), 0.0
    for tool in tools:
        if isinstance(tool, Retime) and begins:  # its curve's times are the untrimmed clip's
            tool = tool.mapped(partial(add, -begins))
        subject = apply(subject, tool)
        begins = float(subject.origins[0]) if isinstance(tool, Trim) else begins
    footage, times = applied.footage.with_plain(subject.motion), subject.motion.times
    if not np.array_equal(subject.origins, applied.footage.motion.times):
        tracks = tuple(_retimed(track, subject.origins, times) for track in footage.tracks)
        footage = replace(footage, tracks=tracks)
    now = replace(applied, footage=footage, report=applied.report | timing(footage.motion))
    if applied.roles:
        feet = dict(zip(FOOT_PARTS, subject.down.reshape(len(times), -1).T, strict=True))
        if any(isinstance(tool, Mirror) for tool in tools) and subject.propped.any():
            others = detect(now.actor(footage.motion))
        else:
            own = applied.footage.motion.times
            others = {
                p: np.interp(subject.origins, own, on) > 0.5 for p, on in applied.contacts.items()
            }
        now = replace(now, contacts=others | feet)
    return now, [*subject.notes]


def findings_in(applied: Applied, start: float | None, end: float | None) -> list[Finding]:
    """The check's findings that overlap a range of seconds, with their times in the whole clip."""
    require_times(start, end)
    motion = applied.footage.motion
    frames = motion.frames_between(start or 0.0, -1.0 if end is None else end)
    start, end = motion.times[[*frames]].round(3).tolist()
    return [one for one in check(subject_of(applied)) if one.end >= start and one.start <= end]


def _retimed(track: GltfTrack, origins: Floats, times: Floats) -> GltfTrack:
    """Resamples a track on every frame, so that a face or a prop keeps in step with the body."""
    return replace(track, times=times, values=track.at(origins))
