"""A take or a clip, copied under the layers to be performed over."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain

from hand_puppet_nodes.animation.layers.mix import resampled, stamp_of
from hand_puppet_nodes.animation.layers.parts import BODY
from hand_puppet_nodes.animation.layers.stack import FPS, LAST_FRAME, Layer, Stack
from hand_puppet_nodes.animation.takes import Take
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.layer_shelf import Shelf
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.tracks import POSES


@dataclass(frozen=True)
class Source:
    name: str
    rig: int
    last: int  # its last frame
    poses: Iterator[Floats]  # read on the shelf's thread

    @classmethod
    def of_take(cls, project: Project, take: Take) -> "Source":
        """Its trimmed part."""
        start, end = take.span
        last = round((end - start) * FPS / SECOND)
        stamps = (min(start + stamp_of(frame), end) for frame in range(last + 1))
        return cls(take.name, take.rig, last, resampled(project.store.read(take.id, POSES), stamps))

    @classmethod
    def of_clip(cls, name: str, duration: float, playback: ClipPlayback) -> "Source":
        """As it was before it was reduced to keys."""

        def at(frame: int) -> Floats:
            playback.seek(frame / FPS)
            return playback.original()

        last = round(duration * FPS)
        return cls(name, playback.rig, last, map(at, range(last + 1)))

    def check(self, stack: Stack) -> None:
        if not 0 < self.last <= LAST_FRAME:
            minutes = LAST_FRAME // FPS // 60
            raise PuppetError(f"{self.name} must last from a frame to {minutes} minutes")
        if _performed(stack).rig not in (None, self.rig):
            raise PuppetError(
                f"{self.name} is on another character than the layers; "
                "open it as a clip on theirs, or delete them"
            )


class Copy:
    """It takes the place of any base that the layers had."""

    def __init__(self, project: Project, shelf: Shelf, source: Source) -> None:
        self._project, self._source, self._id = project, source, project.new_id()
        self.work: Future[Floats] = shelf.copy(self._id, source.rig, self._poses(project.stack))

    def put_under(self) -> None:
        source, project, track = self._source, self._project, self.work.result()
        source.check(project.stack)
        name, joints = source.name[:LONGEST_NAME], [*range(track.shape[1])]
        layer = Layer(self._id, name, [BODY], joints, 0, len(track) - 1, base=True)
        stack = _performed(project.stack).holding(layer, source.rig, 0)
        project.set_stack(f"Put {name} under the layers", stack)

    def _poses(self, stack: Stack) -> Iterator[Floats]:
        source = self._source
        if (first := next(source.poses, None)) is None:
            raise PuppetError(f"{source.name} has no poses")
        if (room := _performed(stack).room(len(first))) < source.last:
            raise PuppetError(f"{source.name} is too long; there is room for {room // FPS} s of it")
        yield from chain([first], source.poses)


def _performed(stack: Stack) -> Stack:
    base = next((layer for layer in stack.layers if layer.base), None)
    return stack.without(base) if base else stack
