"""A take or a clip, copied under the layers to be performed over."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.layers.mix import resampled, stamp_of
from hand_puppet_nodes.motion.layers.parts import BODY
from hand_puppet_nodes.motion.layers.stack import FPS, LAST_FRAME, Layer, Stack
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.takes.clip_playback import ClipPlayback
from hand_puppet_nodes.takes.derived import place_in_shot
from hand_puppet_nodes.takes.layer_shelf import Shelf
from hand_puppet_nodes.takes.project import LONGEST_NAME, Project
from hand_puppet_nodes.takes.tracks import POSES


@dataclass(frozen=True)
class Source:
    name: str
    rig: int
    last: int  # its last frame
    poses: Iterator[Floats]  # read on the shelf's thread
    begins: float  # seconds into the shot

    @classmethod
    def of_take(cls, project: Project, take: Take) -> "Source":
        """Its trimmed part."""
        start, end = take.span
        last = round((end - start) * FPS / SECOND)
        stamps = (min(start + stamp_of(frame), end) for frame in range(last + 1))
        poses = resampled(project.store.read(take.id, POSES), stamps)
        return cls(take.name, take.rig, last, poses, place_in_shot(take))

    @classmethod
    def of_clip(cls, name: str, duration: float, playback: ClipPlayback, begins: float) -> "Source":
        """As it was before it was reduced to keys."""

        def at(frame: int) -> Floats:
            playback.seek(frame / FPS)
            return playback.original()

        last = round(duration * FPS)
        return cls(name, playback.rig, last, map(at, range(last + 1)), begins)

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
        stack = _performed(project.stack)
        if not stack.layers:  # or else they must stay in step with the audio that they followed
            stack = replace(stack, begins=source.begins)
        project.set_stack(f"Put {name} under the layers", stack.holding(layer, source.rig, 0))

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
