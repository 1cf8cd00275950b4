"""Onion skins and motion paths, made a little at a time so that they hold nothing up."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.state import Guides, Onion, Trail

_ONIONS, _MOST_PATHS = 2, 4
_STRETCH = 5  # seconds; a path covers the one that the cursor is in, and one on either side
_MOST_POINTS = 240
_AT_A_TIME = 16


class Guide:
    """Builds the onion skins and motion paths around the playhead for one timeline."""

    def __init__(self, player: Player, body: Body, local_pose: Callable[[float], Floats]) -> None:
        self._player, self._body, self._local_pose = player, body, local_pose
        self._places: dict[int, Floats] = {}
        self._shown: object = None

    def news(self, frame: int, selected: list[int]) -> Guides | None:
        """The guides for this frame and selection. None if they are unchanged, or not yet ready."""
        keys, timeline = self._player.frames, self._player.timeline
        first, last = bisect_left(keys, frame), bisect_right(keys, frame)
        (start, end), joints = self._stretch(frame), selected[-_MOST_PATHS:]
        if (subject := (first, last, start, joints)) == self._shown:
            return None
        evenly = range(start, end, (end - start) // _MOST_POINTS + 1)
        keyed = keys[bisect_left(keys, start) : bisect_right(keys, end)]
        frames = sorted({*evenly, *keyed, end})
        missing = [one for one in frames if one not in self._places] if joints else []
        for one in missing[:_AT_A_TIME]:
            self._places[one] = self._body.placed(self._local_pose(one))[:, :3].round(4)
        if len(missing) > _AT_A_TIME:
            return None
        self._shown = subject
        self._places = places = {one: self._places[one] for one in frames if one in self._places}
        earlier, later = keys[max(first - _ONIONS, 0) : first][::-1], keys[last : last + _ONIONS]
        paths = [Trail(j, frames, [vec(places[one][j]) for one in frames]) for j in joints]
        return Guides(
            timeline.rig.id, [*map(self._onion, earlier)], [*map(self._onion, later)], paths
        )

    def _stretch(self, frame: int) -> tuple[int, int]:
        timeline = self._player.timeline
        if timeline.length <= 3 * (span := round(_STRETCH * timeline.fps)):
            return 0, timeline.length
        return max(frame // span - 1, 0) * span, min((frame // span + 2) * span, timeline.length)

    def _onion(self, frame: int) -> Onion:
        pose = self._body.pose(self._local_pose(frame))
        return Onion(frame, pose.astype(float).round(4).ravel().tolist())
