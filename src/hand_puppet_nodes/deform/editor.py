"""Painting, moving handles and keying, with no solver. Places are on the stage."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.deform.deformation import FPS, MOST_KEYS, Deformation
from hand_puppet_nodes.deform.grips import REST, Grip, Grips
from hand_puppet_nodes.deform.marks import Marks
from hand_puppet_nodes.deform.standing import bounds_of, standing, undone
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, normalised
from hand_puppet_nodes.geometry.vectors import Vec, add


class MeshEditor:
    """Edits one `Deformation`. As in posing, the last release keys the shape at the playhead."""

    def __init__(
        self, deformation: Deformation, vertices: Floats, keep: Callable[[str, Deformation], None]
    ) -> None:
        self.vertices, self._bounds, self._keep = vertices, bounds_of(vertices), keep
        self.cursor, self.playing, self.active = 0.0, False, 1
        self.holders: dict[str, int] = {}
        self._held: Grips = {}
        self._packed: bytes | None = None
        self.show(deformation)

    def show(self, deformation: Deformation) -> None:
        if deformation.marks != self._packed:
            self.marks = Marks.unpack(deformation.marks, len(self.vertices))
            self.pivots, self._packed = self.marks.pivots(self.vertices), deformation.marks
            self.holders, self._held = {}, {}
        self.deformation, self.cursor = deformation, min(self.cursor, deformation.length)
        self.placement = standing(self._bounds, deformation.up)

    @property
    def frame(self) -> int:
        return round(self.cursor)

    def grips(self) -> Grips:
        return self.deformation.at(self.cursor, self.pivots) | self._held

    def handles(self) -> dict[int, tuple[Vec, Quat]]:
        """Each handle's centre on the stage, and its rotation from rest."""
        stage, centres = self.placement, self.pivots.centres
        return {
            handle: (stage.point(grip.carry(centres[handle])), stage.orientation(grip.turn))
            for handle, grip in self.grips().items()
        }

    def find(self, handle: int) -> int:
        """Checks that a handle has vertices, and returns its number. 0 means the active handle."""
        if (handle := handle or self.active) not in (known := self.pivots.centres):
            cure = f"there are {listing(known)}" if known else "paint one first"
            raise PuppetError(f"handle {handle} has no vertices; {cure}")
        return handle

    def choose_next(self) -> None:
        handles = [*self.pivots.centres] or [1]
        self.active = next((one for one in handles if one > self.active), handles[0])

    def hold(self, client: str, handle: int, position: Vec, rotation: Quat) -> None:
        """Puts a handle at a pose.

        It turns the shorter way, so small rotations can pass half a turn.
        """
        before = self.handles()[handle := self.find(handle)][1]
        x, y, z, w = normalised(rotation)
        nearer = (x, y, z, w) if np.dot(before, rotation) >= 0 else (-x, -y, -z, -w)
        self._put(client, handle, position, nearer)

    def nudge(self, client: str, handle: int, offset: Vec, rotation: Quat) -> None:
        """Moves a handle by `offset`, and turns it about its own centre."""
        position, before = self.handles()[handle := self.find(handle)]
        self._put(client, handle, add(position, offset), normalised(multiply(rotation, before)))

    def release(self, client: str, cancel: bool = False) -> None:
        if (handle := self.holders.pop(client, None)) and cancel:
            self._held.pop(handle, None)
        if not self.holders:
            self.settle()

    def settle(self) -> None:
        """Lets go of every handle, and keys the shape if any was moved."""
        grips, moved = self.grips(), [*self._held]
        self.holders, self._held = {}, {}
        if moved:
            self.key(f"Moved handle{'s' * (len(moved) > 1)} {listing(moved)}", grips)

    def advance(self, seconds: float) -> None:
        if self.playing:
            self.cursor = (self.cursor + seconds * FPS) % self.deformation.length

    def seek(self, frame: float) -> str:
        self.settle()
        self.cursor, self.playing = min(round(frame), self.deformation.length), False
        return f"At {self.cursor / FPS:.2f} s"

    def make_room(self, frame: int) -> None:
        if frame > self.deformation.length:
            self.edit("Lengthened the timeline", replace(self.deformation, length=frame))

    def key(self, description: str, grips: Grips) -> str:
        self.cursor, self.playing = self.frame, False
        if len((keyed := self.deformation.keyed(self.frame, grips)).keys) > MOST_KEYS:
            raise PuppetError(f"a mesh has at most {MOST_KEYS} keys; delete some")
        return self.edit(description, keyed)

    def paint(self, chosen: Flags, layer: str, value: float, erase: bool) -> str:
        if not chosen.any():
            raise PuppetError("no vertex is selected; give some vertices, or a box round some")
        marks, what = self.marks.painted(chosen, layer, value, erase), layer
        if layer == "handle" and not erase:
            self.active, what = int(value), f"handle {value:g}"
        fresh = {self.active} - self.pivots.centres.keys()
        painted = replace(self.deformation.forgetting(fresh), marks=marks.pack())
        done = f"{'Erased' if erase else 'Painted'} {what}: {int(chosen.sum()):,} vertices"
        return self.edit(done, painted)

    def at_rest(self) -> Grips:
        return dict.fromkeys(self.pivots.centres, REST)

    def edit(self, description: str, deformation: Deformation) -> str:
        if deformation != self.deformation:
            self.show(deformation)
            self._keep(description, deformation)
        return description

    def _put(self, client: str, handle: int, position: Vec, rotation: Quat) -> None:
        if any(held == handle and other != client for other, held in self.holders.items()):
            raise PuppetError(f"handle {handle} is held already")
        self.cursor, self.playing, back = self.frame, False, undone(self.placement)
        self.active = self.active if client in self.holders else handle
        self.holders[client] = handle
        centre = self.pivots.centres[handle]
        self._held[handle] = Grip.taking(centre, back.point(position), back.orientation(rotation))
