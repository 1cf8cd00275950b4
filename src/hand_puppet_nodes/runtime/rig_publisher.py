"""Publishing the solver's rig, and overruling anyone else's, whose goals would fit nothing."""

from typing import Any

from hand_puppet_nodes.messages.topics import RIG
from hand_puppet_nodes.rig.description import describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode

_PERIOD = 1.0  # seconds, so that two solvers in one namespace do not flood it


class RigPublisher:
    def __init__(self, node: PuppetNode[Any]) -> None:
        self._node, self._publisher = node, node.publisher(RIG)
        self._own: Rig | None = None
        self._heard: Rig | None = None
        node.subscribe(RIG, self._hear)
        node.every(_PERIOD, self._insist)

    def send(self, rig: Rig) -> None:
        self._own, self._heard = rig, None
        self._publisher.send(rig)

    def _hear(self, rig: Rig) -> None:
        self._heard = rig

    def _insist(self) -> None:
        own, heard, self._heard = self._own, self._heard, None
        # The solver's own rig comes back rounded by its encoding.
        if own and heard and describe(heard) != describe(rig_of(describe(own))):
            self._node.complain("Overruled another's rig; set the parameter 'character' instead")
            self.send(own)
