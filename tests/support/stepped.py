"""A launch file's nodes in the test's own process, on the local bus and a clock that is stepped.

The test sends and hears typed values. Seconds cost only the work in them, and a busy machine
changes nothing. A driver's thread still keeps real time, so send its frames from the test.
"""

import json
import time
from dataclasses import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.messages.topics import DIAGNOSTICS, RAW_HANDS
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.runtime.bus import SET_PARAMETERS, NodeOptions
from hand_puppet_nodes.runtime.launch_file import (
    find_launch_file,
    parse_arguments,
    read_launch_file,
)
from hand_puppet_nodes.runtime.launcher import add_nodes, plan
from hand_puppet_nodes.runtime.local_bus import LocalBus
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Clock
from hand_puppet_nodes.settings import Settings
from tests.support.graph import until

EPOCH = 1_700_000_000 * 10**9


class SteppedClock(Clock):
    def __init__(self):
        self._nanoseconds = 0

    def now(self):
        return EPOCH + self._nanoseconds

    def monotonic(self):
        return 1 + self._nanoseconds / 1e9

    def wait(self, seconds, wakings):
        self._nanoseconds += int(seconds * 1e9) + 1


class Plain(PuppetNode):
    NAME, DEFAULTS = "plain", Settings()


def serve(node, name, act):
    """Gives a node one more command, which has no arguments."""
    node.offer(type("Holder", (), {"act": command(name)(lambda _: act())})())


class SteppedGraph:
    def __init__(self, clock=None):
        self.bus = LocalBus(clock or SteppedClock())

    def launch(self, *arguments, name="live"):
        """In place of any before it, with no source and no studio unless they are asked for."""
        self.close()
        self.bus = LocalBus(self.bus.clock)
        usual = {"studio": "false"} | ({"source": "none"} if name == "live" else {})
        given = usual | parse_arguments([*map(str, arguments)])
        entries = read_launch_file(find_launch_file(name), given)
        self.node = Plain(self.bus, NodeOptions("probe", f"/{entries[0].namespace}"))
        self._publishers = {}
        add_nodes(self.bus, plan(entries, find_node))
        for node in self.bus.nodes:
            node.start()
        self.run(0.01)
        return self

    def close(self):
        self.bus.close()

    def run(self, seconds):
        end = self.node.monotonic() + seconds
        while (left := end - self.node.monotonic()) > 0:
            self.bus.turn(left)

    def until(self, condition):
        """If it is long in coming, it may be a thread's or a process's work, so the pace slows."""
        patient = self.node.monotonic() + 10

        def step():
            self.bus.turn()
            time.sleep(0.01 if self.node.monotonic() > patient else 0)

        return until(condition, step)

    def play_demo(self, rate=60):
        """The demo's hands, on this clock."""
        demo, began, hands = Demo(), self.node.monotonic(), self.node.publisher(RAW_HANDS)
        self.node.every(
            1 / rate, lambda: hands.send(demo.frame(self.node.monotonic() - began, self.node.now()))
        )

    def collect(self, topic):
        self.node.subscribe(topic, (values := []).append)
        return values

    def latched(self, topic):
        """A function that gives the topic's newest value."""
        values = self.collect(topic)
        self.until(lambda: values)
        return lambda: values[-1]

    def json(self, topic):
        """The same, as the JSON that other programs get."""
        newest = self.latched(topic)
        return lambda: json.loads(topic.encode(newest(), self.bus.build).data)

    def statuses(self):
        newest = {}
        self.node.subscribe(DIAGNOSTICS, lambda d: newest.update({s.name: s for s in d.statuses}))
        return newest

    def send(self, topic, value):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.publisher(topic)
        self._publishers[topic].send(value)
        self.bus.turn(0)

    def perform(self, frames):
        """At their own spacing, from now. Returns the stamps that they were given."""
        offset = self.node.now() + 10**6 - frames[0].stamp
        for frame in frames:
            self.run((frame.stamp + offset - self.node.now()) / 1e9)
            self.send(RAW_HANDS, replace(frame, stamp=frame.stamp + offset))
        return [frame.stamp + offset for frame in frames]

    def ask(self, service, **arguments):
        self.node.call(service, arguments, (replies := []).append)
        reply = self.until(replies.copy)[0]
        self.bus.turn(0)  # for what it published
        return reply

    def do(self, service, **arguments):
        reply = self.ask(service, **arguments)
        assert reply.ok, reply.message
        return reply.message

    def set(self, node, **values):
        return self.ask(f"{node}/{SET_PARAMETERS}", **values)
