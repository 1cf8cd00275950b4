"""Giving each live puppet the shot's set to walk on."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hand_puppet_nodes.formats.props import triangles_of
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import rotate
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.jobs.worker import outcome
from hand_puppet_nodes.messages.topics import GROUND
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground, ground_of
from hand_puppet_nodes.project.characters import stored_gltf
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.topics import Publisher
from hand_puppet_nodes.shot.model import MOST_ACTORS, Actor
from hand_puppet_nodes.shot.transform import Transform

if TYPE_CHECKING:
    from hand_puppet_nodes.editor.stage import Stage

_NARROWEST = 0.25  # metres across; a smaller prop is picked up, not stood on


class _Piece(NamedTuple):
    rig: int
    scale: float
    place: Transform  # in the puppet's own world


class Grounds:
    """Publishes each puppet's `ground`, built on a thread from the props that stand still.

    For a shot with no set it publishes nothing, which leaves that topic to other programs.
    """

    def __init__(self, node: PuppetNode[Any], stage: "Stage") -> None:
        self._node, self._stage, self._pool = node, stage, ThreadPoolExecutor(1)
        self._publishers: dict[str, Publisher[Ground]] = {}  # by namespace, as are the next two
        self._pieces: dict[str, tuple[_Piece, ...]] = {}
        self._building: dict[str, Future[tuple[str, Any]]] = {}
        self._triangles = lru_cache(MOST_ACTORS)(self._read)

    @property
    def is_building(self) -> bool:
        return bool(self._building)

    def follow(self) -> None:
        selector, links = self._stage.selector, self._stage.capture.links
        actors = {actor.id: actor for actor in selector.shot.actors}
        performed = {f"{name}/": actors.get(link.actor) for name, link in links.items()}
        for prefix, actor in (performed | {"": selector.lead}).items():
            if (pieces := self._under(actor)) != self._pieces.get(prefix, ()):
                self._pieces[prefix] = pieces
                if outdated := self._building.get(prefix):
                    outdated.cancel()
                self._building[prefix] = self._pool.submit(outcome, partial(self._build, pieces))
        for prefix in [prefix for prefix, work in self._building.items() if work.done()]:
            self._publish(prefix, *self._building.pop(prefix).result())

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _under(self, actor: Actor | None) -> tuple[_Piece, ...]:
        if not (actor and (props := [*filter(self._is_set, self._stage.selector.shot.actors)])):
            return ()
        origin = Transform.of(actor.placement)
        if plan := self._stage.capture.plans.get(actor.id):
            origin @= Transform.of(plan.strip.placement)
        back = origin.inverse()
        return tuple(_Piece(p.rig, p.scale, back @ Transform.of(p.placement)) for p in props)

    def _is_set(self, actor: Actor) -> bool:
        is_moved = any(actor.strips) or actor.constraints or actor.id in self._stage.capture.plans
        if actor.kind != "prop" or is_moved:
            return False
        half = self._stage.project.rig(actor.rig).collision_shapes.head.half
        return 2 * actor.scale * sorted(half)[1] >= _NARROWEST

    def _read(self, rig: int) -> Floats:
        project = self._stage.project
        project.saver.save_now()
        return triangles_of(stored_gltf(project.store, rig))

    def _build(self, pieces: tuple[_Piece, ...]) -> Ground:
        placed = [FLAT.triangles]
        for rig, scale, (position, rotation) in pieces:
            axes = np.array([rotate(rotation, vec(axis)) for axis in scale * np.eye(3)])
            placed.append(self._triangles(rig) @ axes + position)
        return ground_of(np.concatenate(placed))

    def _publish(self, prefix: str, state: str, result: Any) -> None:
        if prefix not in self._publishers:
            self._publishers[prefix] = self._node.publisher(GROUND.under(prefix))
        self._publishers[prefix].send(result if state == "done" else FLAT)
        if state != "done":
            self._stage.jobs.fail("Standing on the set", result)
