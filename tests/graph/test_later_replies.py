"""Replies that wait for other work, and follow the states that their commands changed."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing

import msgspec
import pytest

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.topics import ROOM
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.performance.hands.room import Room
from hand_puppet_nodes.runtime.bus import NodeOptions
from hand_puppet_nodes.runtime.channel import call_service, open_channel
from hand_puppet_nodes.runtime.local_bus import LocalBus
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.studio.posing_protocol import PageGrab
from hand_puppet_nodes.studio.protocol import CHANNELS, Asked, wire_form
from hand_puppet_nodes.studio.studio_link import STATES, StudioLink
from tests.support.graph import until
from tests.support.stepped import Plain, serve


class Slow(Plain):
    def set_up(self):
        self.work, self.saving, self.scale = None, None, 1.0
        StatePublisher(self, ROOM, lambda: Room(scale=self.scale))

    @command("grow")
    def grow(self):
        self.scale, self.work = 2.0, Future()
        return self.work

    def settled(self):
        self.saving = Future()
        return self.saving


def elsewhere(finish, *arguments):
    (thread := threading.Thread(target=finish, args=arguments)).start()
    thread.join()


@pytest.mark.parametrize("failing", ["", "work", "saving"])
def test_a_reply_waits_for_the_work_and_then_the_saving(bus, failing):
    slow, other, heard = Slow(bus, NodeOptions("slow")), Plain(bus), []
    other.subscribe(ROOM, lambda room: heard.append(room.scale))
    other.call("slow/grow", None, heard.append)
    for step, result in (("work", "Grown"), ("saving", None)):
        future = until(lambda step=step: heard and getattr(slow, step), bus.spin_once)
        assert heard == [2.0]
        if step == failing:
            elsewhere(future.set_exception, PuppetError(f"no {step}"))
            break
        elsewhere(future.set_result, result)
    until(lambda: heard[1:], bus.spin_once)
    assert heard[1:] == [(False, f"no {failing}") if failing else (True, "Grown")]


def answers_later(slow, call):
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(call)
        until(lambda: slow.work, slow.bus.spin_once).set_result("Grown")
        saving = until(lambda: slow.saving, slow.bus.spin_once)
        assert not answer.done()
        saving.set_result(None)
        until(answer.done, slow.bus.spin_once)
    return answer.result() == "Grown"


def test_the_call_command_waits_too():
    with ExitStack() as held:
        held.callback((bus := LocalBus()).close)
        slow = Slow(bus, NodeOptions("slow"))
        open_channel(bus, ["/"], held)
        assert answers_later(slow, lambda: call_service("/slow/grow", {}, 60))


def test_another_ros_context_waits_too(ros_bus):
    slow, replies = Slow(ros_bus, NodeOptions("slow")), []
    with closing(type(ros_bus)(domain=ros_bus._context.get_domain_id())) as other:
        Plain(other).call("slow/grow", None, replies.append)
        assert answers_later(slow, lambda: until(replies.copy, other.spin_once)[0].message)


class Page:
    """Each reply is kept with the channels as they were when it was given."""

    def __init__(self, stepped):
        self.stepped, self.puppet = stepped, StudioLink(stepped.node, "/puppet", find_node).puppet

    def ask(self, service, **arguments):
        def answer(*reply):
            replies.append((*reply, self.puppet.channels.copy()))

        replies = []
        self.puppet.obey(Asked(service, arguments, answer))
        return replies

    def call(self, service, **arguments):
        return self.stepped.until(self.ask(service, **arguments).copy)[0]


def test_a_slow_reply_holds_up_no_later_edit(stepped):
    page = Page(stepped.launch("project:=a.puppet"))
    recorder = next(node for node in stepped.bus.nodes if node.NAME == "keyframe_recorder")
    serve(recorder, "slow", lambda: work)
    work, replies = Future(), []
    page.puppet.obey(Asked("keyframe_recorder/slow", None, lambda *r: replies.append(r), True))
    assert page.call("keyframe_recorder/redo")[:3] == (False, "there is nothing to redo", 1)
    work.set_result("Done")
    assert stepped.until(replies.copy) == [(True, "Done", 2)]


def test_a_scheme_is_shown_before_its_reply_and_is_never_a_path(stepped, tmp_path):
    page, use = Page(stepped.launch("project:=a.puppet")), "puppet_mapper/use_scheme"
    (file := tmp_path / "a.yaml").write_text(text := "version: 1\nbase: marionette")
    stepped.run(0.1)
    *reply, channels = page.call(use, name="wag.scheme.yaml", text=text)
    assert (reply, channels["scheme"].scheme.name) == ([True, "The scheme is wag", 1], "wag")
    assert page.call(use, name=str(file))[:2] == (False, f"there is no scheme '{file}'")
    assert page.call("ik_solver/use_mannequin")[:3] == (True, "The character is the mannequin", 1)


def test_a_burst_of_mesh_edits_and_drags_keeps_its_order(stepped):
    page = Page(stepped.launch("project:=a.puppet", "mode:=deform"))
    channels = page.puppet.channels
    start = stepped.until(lambda: "deform" in channels and channels["deform"].handles)[0]
    for second in (1, 2, 3):
        page.ask("mesh_deformer/seek", seconds=second)
        for event in ("down", "move", "up"):
            place = (*start.position[:2], start.position[2] + 0.1 * second)
            page.puppet.obey(PageGrab("a", event, start.number, place, start.rotation, mesh=True))
    page.ask("keyframe_recorder/undo")
    stepped.until(lambda: "project" in channels and channels["project"].redo)
    stepped.run(0.3)
    *reply, then = page.call("mesh_deformer/move_key", seconds=2, to=0.5)
    assert (reply[:2], then["deform"].seconds) == ([True, "Moved a key"], 0.5)
    assert [key.frame for key in then["deformation"].deformation.keys] == [0, 12, 24]
    refused = page.call("mesh_deformer/paint", erase=3)
    assert refused[:2] == (False, "parameter 'erase' must be true or false, not '3'")
    assert "may not name a file" in page.call("mesh_deformer/export", path="a.obj")[1]


def test_every_channel_is_sent_as_it_is_declared(stepped):
    page = Page(stepped.launch("project:=a.puppet", "source:=demo"))
    page.puppet.tabs.add("a tab")
    channels = page.puppet.channels
    stepped.until(lambda: "hands" in channels and channels["hands"].hands and "balance" in channels)
    assert channels.keys() - STATES.keys() >= {"rig", "pose", "hands", "strings", "balance"}
    for name in channels.keys() - STATES.keys():
        msgspec.json.decode(msgspec.json.encode(wire_form(channels[name])), type=CHANNELS[name])
