"""The result of cleaning up a strip, and the findings of the strips that have been checked."""

from collections.abc import Hashable
from typing import NamedTuple

from hand_puppet_nodes.cleaning.settings import Finding
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.shot.model import Actor, ShotModel, Strip, Track
from hand_puppet_nodes.shot.takes import Take

_MOST_CHECKS = 2000


class Cleaned(NamedTuple):
    """What a clean-up job returns."""

    source: Take | Timeline
    strip: Strip  # with its range in the new source
    notes: tuple[str, ...]
    findings: list[Finding] | None  # if it was checked again


def content_of(actor: Actor, track: Track, strip: Strip) -> Hashable:
    """A key for everything that decides how a strip moves, other than its place in the shot."""
    played = strip.source, strip.first, strip.last, strip.speed, strip.mirror
    return actor.rig, track.parts, track.additive, *played


class Checks:
    """Findings by the content that was checked, so an edit hides them and undo brings them back."""

    def __init__(self) -> None:
        self._found: dict[Hashable, list[Finding]] = {}

    def has(self, actor: Actor, track: Track, strip: Strip) -> bool:
        return content_of(actor, track, strip) in self._found

    def keep(self, actor: Actor, track: Track, strip: Strip, findings: list[Finding]) -> None:
        """Stores a strip's findings, whose times are seconds from the strip's `first`."""
        self._found[content_of(actor, track, strip)] = findings
        if len(self._found) > _MOST_CHECKS:
            del self._found[next(iter(self._found))]

    def in_shot(self, shot: ShotModel) -> dict[int, list[Finding]]:
        """The findings by strip id, each at the time in the shot at which it first plays."""
        return {
            strip.id: [one for finding in found if (one := _placed(finding, strip))]
            for actor in (shot.actors if self._found else ())
            for track in actor.tracks
            for strip in track.strips
            if (found := self._found.get(content_of(actor, track, strip))) is not None
        }


def _placed(finding: Finding, strip: Strip) -> Finding | None:
    repeat = int(finding.end * strip.speed < strip.skip)
    begins, ends = (strip.shot_time(time, repeat) for time in (strip.first, strip.last))
    if begins + finding.start > strip.end:
        return None
    earliest, latest = max(begins, strip.start), min(ends, strip.end)
    return finding.mapped(lambda seconds: min(max(begins + seconds, earliest), latest))
