"""Subscribing to `hands/raw`, with the head's pose added to frames from a head-worn sensor."""

from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.messages.topics import HEAD, RAW_HANDS
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.wearing import WornSensor
from hand_puppet_nodes.runtime.node import PuppetNode


def subscribe_to_raw_hands(
    node: PuppetNode[Any],
    receive: Callable[[HandFrame], None],
    wanted: Callable[[], object] = lambda: True,
) -> None:
    def pass_on(frames: list[HandFrame]) -> None:
        for frame in frames:
            receive(frame)

    wearer = WornSensor()
    node.subscribe(HEAD, lambda head: pass_on(wearer.hear_head(head)))
    node.subscribe(RAW_HANDS, lambda frame: pass_on(wearer.hear_hands(frame)), wanted)
