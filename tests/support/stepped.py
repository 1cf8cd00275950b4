"""A launch file's nodes in the test's own process, on the local bus and a clock that is stepped.

The test sends and hears typed values. Seconds cost only the work in them, and a busy machine
changes nothing. The demo and recordings play on this clock too; a device's thread keeps real time.
"""

import json
import threading
import time
from dataclasses import replace

from hand_puppet_nodes.commands import command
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
from tests.support.graph import PATIENCE, until

EPOCH = 1_700_000_000 * 10**9


class SteppedClock(Clock):
    def __init__(self):
        self._nanoseconds = 10**9
        self._sleepers, self._rested = {}, threading.Semaphore(0)

    def now(self):
        return EPOCH - 10**9 + self._nanoseconds

    def monotonic(self):
        return self._nanoseconds / 1e9

    def wait(self, seconds, idle):
        """Or only until a source's next reading is due, which it then sends."""
        sleepers = self._sleepers.copy()
        end = min([self._nanoseconds + int(seconds * 1e9) + 1, *sleepers.values()])
        self._nanoseconds = max(self._nanoseconds, end)
        for alarm in [alarm for alarm, due in sleepers.items() if due <= end]:
            del self._sleepers[alarm]
            alarm.set()
            assert self._rested.acquire(timeout=PATIENCE)

    def paced(self, link, readings):
        """In place of the sources' own, so that their threads and the bus take turns."""
        start, awake = self._nanoseconds, False
        try:
            for reading in readings:
                due = self._sleepers[alarm := threading.Event()] = start + reading.stamp
                if awake:
                    self._rested.release()
                while not (awake := alarm.wait(0.02)):
                    if link.stopping.is_set():
                        del self._sleepers[alarm]
                        return
                yield replace(reading, stamp=due)
        finally:
            if awake:
                self._rested.release()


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
        self._plans = plan(entries, find_node)
        add_nodes(self.bus, self._plans)
        for node in self.bus.nodes:
            node.start()
        self.run(0.01)
        return self

    def close(self):
        self.bus.close()

    def restart(self, name):
        """As when that node's process is killed, and started again."""
        (planned,) = [one for one in self._plans if name == one.kind.NAME]
        self.bus.leave(next(node for node in self.bus.nodes if node.name == planned.name))
        add_nodes(self.bus, [planned])
        self.bus.nodes[-1].start()

    def run(self, seconds):
        end = self.node.monotonic() + seconds
        while (left := end - self.node.monotonic()) > 0:
            self.bus.spin_once(left)

    def until(self, condition):
        """If it is long in coming, it may be a thread's or a process's work, so the pace slows."""
        patient = self.node.monotonic() + 10

        def step():
            self.bus.spin_once()
            time.sleep(0.01 if self.node.monotonic() > patient else 0)

        return until(condition, step)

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
        self.bus.spin_once(0)

    def repeat(self, send, condition):
        """As a device does."""
        until(lambda: (send(), self.run(0.01), condition())[-1], lambda: None)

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
        self.bus.spin_once(0)  # for what it published
        return reply

    def do(self, service, **arguments):
        reply = self.ask(service, **arguments)
        assert reply.ok, reply.message
        return reply.message

    def set(self, node, **values):
        return self.ask(f"{node}/{SET_PARAMETERS}", **values)
