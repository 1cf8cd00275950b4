"""What a node may rely on, on either bus; then what ROS adds, for those outside the process."""

import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass

import numpy as np
import pytest

from hand_puppet_nodes.bags.bag import BagChannel
from hand_puppet_nodes.bags.reader import decoded
from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.messages.topics import BALANCE, CLOCK, CUES, DIAGNOSTICS, JOBS, JOY, ROOM
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.hands.room import Room
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.runtime.bus import NodeOptions, ServiceReply
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.settings import Settings, setting
from tests.support.bags import TYPES, build
from tests.support.graph import until
from tests.support.stepped import serve

POINTS = np.ones((1, 3), np.float32)


@dataclass(frozen=True)
class Knobs(Settings):
    gain: float = setting(1.0, "How much.", within=(0, 10))
    label: str = setting("", "What it is called.")
    port: int = setting(80, "Where.", fixed=True)


class Node(PuppetNode):
    NAME, DEFAULTS = "node", Knobs()

    @command("ping")
    def ping(self):
        return "pong"

    @command("echo")
    def echo(self, arguments: Knobs):
        return f"{arguments.label} {arguments.gain}"

    def apply(self, settings):
        if settings.label == "bad":
            raise PuppetError("not that label")

    def collect(self, topic):
        self.subscribe(topic, (values := []).append)
        return values

    def until(self, condition):
        return until(condition, self.bus.spin_once, seconds=30)

    def ask(self, service, arguments=None):
        self.call(service, arguments, (replies := []).append)
        assert not replies
        (reply,) = self.until(replies.copy)
        return reply

    def settle(self):
        """Long enough for any copy to come back from DDS."""
        self.after(0.2, lambda: done.append(1))
        self.until((done := []).copy)


def node(bus, name="a", namespace="/ns", remaps=(), **parameters):
    return Node(bus, NodeOptions(name, namespace, parameters, remaps))


def test_a_stream_is_handed_over_at_once_as_it_is_and_only_once(bus):
    a, b = node(bus), node(bus, "b")
    publisher = a.publisher(BALANCE)
    assert not publisher.heard
    heard = b.collect(BALANCE)
    publisher.send(support := Support(1, POINTS))
    assert (publisher.heard, heard[0] is support) == (True, True)
    a.settle()
    assert len(heard) == 1


def test_messages_and_calls_keep_their_order_and_take_one_turn(bus):
    a, b, heard = node(bus), node(bus, "b"), []
    b.subscribe(JOY, lambda joy: heard.append(joy.axes))
    b.subscribe(ROOM, lambda room: heard.append(room.scale))
    serve(b, "note", lambda: heard.append("call"))
    a.publisher(ROOM).send(Room(scale=2.0))
    a.call("b/note", None, heard.append)
    a.publisher(JOY).send(Joy(1, axes := [0.5], []))
    axes[0] = 0.25
    assert heard == []
    bus.spin_once(0)
    a_turn = heard.copy()
    a.settle()
    assert heard == a_turn == [2.0, "call", ServiceReply(True, ""), [0.5]]


def test_a_late_subscriber_gets_the_newest_state_the_whole_log_and_no_event(bus):
    a = node(bus)
    rooms, cues, joys = map(a.publisher, (ROOM, CUES, JOY))
    for number in (1, 2, 2):
        rooms.send(Room(scale=float(number)))
        cues.send(Cue("", number))
        joys.send(Joy(number, [], []))
    rooms, cues, joys = map(node(bus, "b").collect, (ROOM, CUES, JOY))
    a.settle()
    assert ([r.scale for r in rooms], [cue.after for cue in cues], joys) == ([2], [1, 2, 2], [])


def test_nothing_is_heard_after_closing_and_a_closed_node_leaves_nothing(bus):
    a, b, heard = node(bus), node(bus, "b"), []
    subscription = b.subscribe(ROOM, heard.append)
    a.publisher(ROOM).send(Room())
    a.every(0.01, lambda: heard.append("tick"))
    assert (b.bus.offers(b, "a/ping"), bus.published(b, ROOM.ros_type)) == (True, ["/ns/room"])
    subscription.close()
    a.close()
    late = b.collect(ROOM)
    b.settle()
    assert (heard, late, bus.published(b, ROOM.ros_type)) == ([], [], [])
    assert not bus.offers(b, "a/ping")


def test_names_follow_namespaces_and_remaps(bus):
    a, other = node(bus), node(bus, namespace="/deep/er")
    moved = node(bus, "m", "/", [("joy", "/ns/joy"), ("~/ping", "/ns/moved")])
    heard = [one.collect(JOY) for one in (a, other, moved)] + [other.collect(JOY.under("/ns/"))]
    a.publisher(JOY).send(Joy(1, [], []))
    bus.spin_once(0)
    assert [*map(len, heard)] == [1, 0, 1, 1]
    assert (a.name, other.name, moved.name) == ("/ns/a", "/deep/er/a", "/m")
    assert a.ask("moved") == a.ask("/deep/er/a/ping") == a.ask("~/ping") == (True, "pong")
    with pytest.raises(PuppetError, match="not a topic's name"):
        bus.resolve(a, "1 bad")


def test_a_call_gets_its_answer_or_its_error(bus):
    a, _ = node(bus), node(bus, "b")
    assert a.ask("b/echo", {"label": "007", "gain": 3}) == (True, "007 3.0")
    assert a.ask("b/echo", {"label": 7}) == (True, "7 1.0")
    for service, arguments, words in [
        ("b/echo", {"gain": 11}, "'gain' must be a number from 0 to 10"),
        ("b/echo", {"gian": 1}, "no parameter 'gian'"),
        ("b/no good", None, "is not a service's name"),
        ("b/ping", {"gain": 1}, "takes no arguments"),
    ]:
        reply = a.ask(service, arguments)
        assert (reply.ok, words in reply.message) == (False, True), reply
    node(bus, "b")
    assert a.ask("b/ping") == (False, "2 nodes offer /ns/b/ping, so it was not called")


def test_a_call_that_nobody_serves_is_refused(bus, monkeypatch):
    if type(bus).__name__ == "RosBus":
        monkeypatch.setattr("hand_puppet_nodes.ros.bus._PATIENCE", 0.1)
    reply = node(bus).ask("absent/ping")
    assert (reply.ok, "/ns/absent/ping" in reply.message) == (False, True)


def test_parameters_come_from_the_launch_and_change_all_or_not_at_all(bus):
    a = node(bus, gain=1.0, label="007", port=81)
    assert (a.given, node(bus, "b").given) == ({"gain": 1, "label": "007", "port": 81}, {})
    assert a.ask("a/set_parameters_atomically", {"gain": 2}).ok
    for refused, words in [
        ({"gain": 99}, "gain"),
        ({"port": 1}, "port"),
        ({"other": 1}, "other"),
        ({"label": "bad"}, "not that label"),
    ]:
        reply = a.ask("a/set_parameters_atomically", {"gain": 3, **refused})
        assert (reply.ok, words in reply.message) == (False, True)
    assert a.settings == Knobs(2.0, "007", 81)


def test_simulated_time_follows_the_clock_topic_and_timers_do_not(bus):
    real, simulated = node(bus), node(bus, "b", use_sim_time=True)
    assert simulated.now() == 0
    clock = real.publisher(CLOCK)
    real.until(lambda: clock.send(5) or simulated.now() == 5)
    simulated.settle()
    assert (simulated.now(), real.now() > 10**18) == (5, True)
    simulated.set_parameters({"use_sim_time": False})
    assert simulated.now() > 10**18


def test_timers_repeat_until_they_are_switched_off(bus):
    a, ticks = node(bus), []
    began, never = a.monotonic(), Timer(a, 0.02, lambda: ticks.append("never"))
    cancel = a.every(0.02, lambda: never.switch(False) or ticks.append(a.monotonic()))
    never.switch(True)
    a.until(lambda: len(ticks) == 5)
    cancel()
    a.settle()
    assert len(ticks) == 5
    assert ticks[-1] - began >= 0.1 - 1e-9


def test_a_thread_s_job_runs_on_the_bus_s_thread(bus):
    a, threads = node(bus), []
    threading.Thread(target=a.post, args=[lambda: threads.append(threading.get_ident())]).start()
    assert a.until(threads.copy) == [threading.get_ident()]


def test_each_node_reports_and_logs_under_its_full_name(bus, capfd):
    reports = (a := node(bus)).collect(DIAGNOSTICS)
    a.complain("Oh\nno")
    (status,) = a.until(reports.copy)[0].statuses
    assert (status.name, status.level, status.message) == ("/ns/a", Level.WARN, "Oh no")
    severity, _, rest = capfd.readouterr().err.split(" ", 2)
    assert (severity, rest.strip()) == ("[WARN]", "[ns.a]: Oh no")


def test_a_latched_topic_that_never_rests_does_not_starve_the_commands(bus):
    publisher = (a := node(bus)).publisher(JOBS)
    a.subscribe(JOBS, publisher.send)
    publisher.send(Jobs([]))
    assert a.ask("a/ping") == (True, "pong")


def test_a_name_is_claimed_once(bus):
    with ExitStack() as held:
        assert [bus.claim("/clock", held) for _ in "ab"] == [True, False]
    with ExitStack() as held:
        assert bus.claim("/clock", held)


def test_topics_are_recorded_as_a_bag_holds_them(bus):
    a, kept = node(bus), {}
    a.publisher(ROOM).send(Room(scale=2.0))
    balance, joy = a.publisher(BALANCE), a.publisher(JOY)
    bus.record(a, {"/ns/room", "/ns/balance"}, kept.__setitem__)
    a.until(lambda: joy.send(Joy(1, [], [])) or balance.send(Support(7, POINTS)) or len(kept) == 2)
    stream, state = sorted(kept, key=lambda channel: channel.topic)
    assert (stream.topic, stream.latched, state.latched) == ("/ns/balance", False, True)
    assert stream.digest == TYPES.hash_rihs01(BALANCE.ros_type)
    assert (decoded(BALANCE, kept[stream]).stamp, decoded(ROOM, kept[state]).scale) == (7, 2)


def test_a_bag_s_bytes_are_played_unless_they_are_of_no_type_here(bus):
    heard = (a := node(bus)).collect(BALANCE)
    channel = BagChannel("/old", BALANCE.ros_type)
    data = TYPES.serialize_cdr(BALANCE.encode(Support(7, POINTS), build), BALANCE.ros_type)
    publish = bus.player(a, channel, "/ns/balance")
    assert a.until(lambda: publish(bytes(data)) or heard)[0].stamp == 7
    with pytest.raises(PuppetError, match="does not fit"):
        bus.player(a, channel, "/other")(b"\0\1\0\0")
    with pytest.raises(PuppetError, match="is not installed"):
        bus.player(a, BagChannel("/x", "absent_msgs/msg/X"), "/x")


@pytest.fixture
def inside_and_outside(ros_bus):
    """Two nodes that only DDS joins, and a way to wait while both work."""
    domain = ros_bus.ros_nodes[a := node(ros_bus)].context.get_domain_id()
    with closing(type(ros_bus)(domain=domain)) as other:

        def wait(condition):
            return until(
                condition, lambda: a.bus.spin_once(0.002) or other.spin_once(0.002), seconds=30
            )

        yield a, node(other, "b"), wait


def test_an_outsider_s_message_is_heard_even_if_it_equals_an_own_one(inside_and_outside):
    a, b, wait = inside_and_outside
    here, there = a.collect(CUES), b.collect(CUES)
    own, theirs = a.publisher(CUES), b.publisher(CUES)
    for count, publisher in enumerate((own, theirs, own, own, theirs), 1):
        publisher.send(Cue("", 0, "restart"))
        wait(lambda count=count: len(here) >= count and len(there) >= count)
    a.settle(), b.settle()
    assert (len(here), len(there)) == (5, 5)


def test_an_outsider_s_damaged_cloud_is_dropped_and_the_next_is_heard(inside_and_outside):
    a, b, wait = inside_and_outside
    heard, outside = a.collect(BALANCE), b.publisher(BALANCE)
    wait(lambda: outside.dds.get_subscription_count() == 1 and a.bus._watched)
    whole = bytes(TYPES.serialize_cdr(BALANCE.encode(Support(1, POINTS), build), BALANCE.ros_type))
    for content in (whole, whole[:-8], whole):
        outside.dds.publish(content)
    wait(lambda: len(heard) == 2)
    assert (a._drops, heard[1].points.tolist()) == (1, POINTS.tolist())


def test_echoes_are_not_fetched_until_an_outside_publisher_comes(inside_and_outside, monkeypatch):
    a, b, wait = inside_and_outside
    heard, watched, publisher = a.collect(BALANCE), b.collect(BALANCE), a.publisher(BALANCE)
    wait(lambda: publisher.dds.get_subscription_count() == 2)
    b.settle()
    fetched, has_sent = [], publisher.has_sent
    monkeypatch.setattr(publisher, "has_sent", lambda *m: fetched.append(m) or has_sent(*m))
    for stamp in (1, 2, 3):
        publisher.send(Support(stamp, POINTS))
    wait(lambda: len(watched) == 3)
    a.settle()
    assert fetched == []

    outside = b.publisher(BALANCE)
    wait(lambda: outside.dds.get_subscription_count() == 2 and len(fetched) == 3)
    outside.send(Support(4, POINTS))
    wait(lambda: heard[-1].stamp == 4)
    assert ([support.stamp for support in heard], a._drops) == ([1, 2, 3, 4], 0)


def test_another_process_calls_and_sets_though_a_latched_topic_never_rests(inside_and_outside):
    a, b, wait = inside_and_outside
    a.subscribe(JOBS, (publisher := a.publisher(JOBS)).send)
    publisher.send(Jobs([]))
    replies = []
    for count, (service, arguments) in enumerate(
        [
            ("a/ping", None),
            ("a/echo", {"label": "x"}),
            ("a/set_parameters_atomically", {"gain": 2.0}),
            ("a/set_parameters_atomically", {"label": "bad"}),
        ]
    ):
        b.call(service, arguments, replies.append)
        wait(lambda count=count: replies[count:])
    assert replies == [(True, "pong"), (True, "x 1.0"), (True, ""), (False, "not that label")]
    assert a.settings.gain == a.bus.ros_nodes[a].get_parameter("gain").value == 2
