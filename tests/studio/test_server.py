import asyncio
import json
from pathlib import Path

import aiohttp
import pytest

from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.performance.strings.scheme_file import parse_scheme
from hand_puppet_nodes.studio.headset_protocol import Headset, Place, Wearer
from hand_puppet_nodes.studio.protocol import Gamepad, VirtualHands
from hand_puppet_nodes.studio.server import StudioServer
from hand_puppet_nodes.studio.tabs import PuppetView
from tests.support.data import data_file
from tests.support.graph import until
from tests.support.rigs import Variant

NEXT = '{"type": "next"}'


@pytest.fixture
def studio():
    commands = []

    def obey(command):
        commands.append(command)
        if getattr(command, "is_upload", False):
            command.answer(not server.refusal, server.refusal, 1)

    server = StudioServer(0, "/puppet", puppet := PuppetView(obey))
    server.refusal = ""
    server.commands, server.show = commands, puppet.show
    server.start()
    yield server
    server.stop()


def with_client(studio, act):
    async def run():
        async with aiohttp.ClientSession(studio.url) as client:
            return await act(client)

    return asyncio.run(run())


def fetch(studio, path, method="GET", **options):
    async def act(client):
        async with client.request(method, path, **options) as response:
            return response.status, (await response.read()).decode(errors="replace")

    return with_client(studio, act)


def drop(studio, files, route="/character"):
    form = aiohttp.FormData()
    for name, content in files.items():
        form.add_field("file", content, filename=name)
    return fetch(studio, route, "POST", data=form)


@pytest.mark.parametrize(
    "path", ["/", "/static/main.js", "/socket", "/character.glb", "/character"]
)
@pytest.mark.parametrize(
    "headers",
    [
        *({"Host": "elsewhere.example"}, {"Host": "localhost.elsewhere.example"}),
        *(
            {"Origin": "http://elsewhere.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
        ),
    ],
)
def test_foreign_hosts_and_origins_are_refused(studio, path, headers):
    assert fetch(studio, path, "POST" if path == "/character" else "GET", headers=headers)[0] == 403


def test_its_own_page_is_served_under_any_local_name(studio):
    status, page = fetch(
        studio, "/", headers={"Host": "localhost:9", "Origin": "http://localhost:9"}
    )
    assert (status, "<title>Hand Puppet" in page) == (200, True)


def test_a_slow_tab_gets_only_the_newest_and_only_what_changed(studio):
    async def act(client):
        async with client.ws_connect("/socket") as tab:
            studio.show("controls", "first")
            await tab.send_str(NEXT)
            updates = [await tab.receive_json()]
            for count in range(10_000):
                studio.show("pose", count)
            with pytest.raises(TimeoutError):
                await tab.receive(0.2)
            for junk in ("{", "[" * 5000, '{"type": "call", "service": "other/service"}', NEXT):
                await tab.send_str(junk)
            return [*updates, await tab.receive_json()]

    puppets = {"own": "/puppet", "all": ["/puppet"]}
    assert with_client(studio, act) == [{"puppets": puppets, "controls": "first"}, {"pose": 9999}]
    assert studio.commands == []


def test_a_closed_tab_takes_its_virtual_hands_away(studio):
    hand = {"side": "left", "position": [0, 0, 0.2], "angles": [0, 0, 0], "flexion": [0] * 5}

    async def act(client):
        async with client.ws_connect("/socket") as tab:
            await tab.send_str(json.dumps({"type": "hands", "hands": [hand]}))

    with_client(studio, act)
    until(lambda: len(studio.commands) == 2)
    assert len(studio.commands[0].hands) == 1
    assert studio.commands[1] == VirtualHands([])


def test_a_dropped_character_comes_with_its_role_map(studio):
    files = {"hero/é (1).GLB": Variant().gltf.to_glb(), "hero/roles.yaml": b"head: neck"}
    assert drop(studio, files)[0] == 204
    (chosen,) = studio.commands
    assert [Path(path).read_bytes() for path in chosen.arguments.values()] == [*files.values()]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("notes.txt", "Drop one .glb"),
        ("cut.glb", "cut.glb: is cut off"),
        ("../up.glb", "a dropped file has no"),
    ],
)
def test_a_wrong_drop_says_why_and_keeps_nothing(studio, tmp_path, name, message):
    status, text = drop(studio, {name: b"glTF"})
    assert (status, text.startswith(message), studio.commands) == (400, True, [])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_garbled_form_is_refused(studio):
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    form = b"--b\r\nno header\r\n\r\nx\r\n--b--\r\n"
    assert fetch(studio, "/drop", "POST", data=form, headers=headers)[0] == 400


def test_a_drop_is_told_by_what_is_in_it(studio):
    bvh, model = data_file("bvh/mixamo.bvh").read_bytes(), data_file("rigs/cesium_man.glb")
    (bare := read_gltf(model)).tree.pop("meshes")
    for node in bare.tree["nodes"]:
        node.pop("mesh", None)
    contacts, roles = {"c.yaml": b"leftFoot: [[0, 1]]"}, {"r.yml": b"head: Neck"}

    def meaning(files, route="/drop"):
        assert drop(studio, files, route) == (204, "")
        if (command := studio.commands.pop()).service.startswith("ik_solver/"):
            return Path(command.arguments["character"]).name
        assert all(Path(path).is_file() for path in command.arguments.values())
        verb = command.service.removeprefix("keyframe_recorder/")
        return verb, {name: Path(path).name for name, path in command.arguments.items()}

    assert meaning({"a.glb": model.read_bytes()}) == "a.glb"
    assert meaning({"a.glb": model.read_bytes()}, "/clip") == ("open_clip", {"path": "a.glb"})
    assert meaning({"a.glb": bare.to_glb()}) == ("open_clip", {"path": "a.glb"})
    assert meaning({"a.bvh": bvh}, "/character") == "a.bvh"
    everything = {"path": "a.BVH", "contacts_file": "c.yaml", "clip_roles": "r.yml"}
    assert meaning({"a.BVH": bvh} | contacts | roles) == ("open_clip", everything)
    assert meaning(contacts) == ("adjust_clip", {"contacts_file": "c.yaml"})
    for files in ({"a.bvh": bvh, "b.bvh": bvh}, {"notes.txt": b""}):
        status, text = drop(studio, files, "/drop")
        assert (status, text.startswith("Drop one"), studio.commands) == (400, True, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wag.yaml", "version: 1\nties: [{source: left palm, input: yaw, joint: tail}]"),
        ("wag.YML", "\ufeffVersion: 1\r\nBase: marionette\r\n"),
        ("wag.scheme.yaml", "version: 1"),
    ],
)
def test_a_dropped_scheme_is_never_taken_for_contacts(studio, name, text):
    for route in ("/drop", "/clip"):
        assert drop(studio, {name: text.encode()}, route) == (204, "")
        used = studio.commands.pop()
        assert used.service == "puppet_mapper/use_scheme"
        assert parse_scheme(used.arguments["text"], "") == parse_scheme(text, "")
    files = {name: text.encode(), "a.bvh": data_file("bvh/mixamo.bvh").read_bytes()}
    assert drop(studio, files, "/drop") == (400, f"{name}: is a scheme; drop it by itself")


def test_the_graphs_refusal_of_a_drop_goes_to_the_tab_that_made_it(studio):
    studio.refusal = "no clip is open"
    assert drop(studio, {"c.yaml": b"base: [[0, 1]]"}, "/drop") == (400, "no clip is open")
    assert studio.commands[0].service == "keyframe_recorder/adjust_clip"


def test_a_reply_goes_at_once_with_the_state_and_only_to_the_tab_that_called(studio):
    async def act(client):
        async with client.ws_connect("/socket") as tab, client.ws_connect("/socket") as other:
            await tab.send_json({"type": "call", "id": 7, "service": "a/b", "arguments": {"x": 1}})
            (asked,) = await asyncio.to_thread(until, lambda: studio.commands)
            studio.show("controls", "changed")
            asked.answer(False, "no", 3)
            await other.send_str(NEXT)
            return asked, await tab.receive_json(), await other.receive_json()

    asked, reply, update = with_client(studio, act)
    assert (asked.service, asked.arguments) == ("a/b", {"x": 1})
    assert update["controls"] == "changed"
    assert reply == update | {"reply": {"id": 7, "revision": 3, "error": "no"}}
    studio.stop()
    asked.answer(True, "for a tab that has gone", 4)


def test_a_closed_tab_lets_go_of_what_it_held_where_it_held_it(studio):
    def grab(client, event, height):
        place = {"position": [0, 0, height], "rotation": [0, 0, 0, 1]}
        return {"type": "grab", "client": client, "event": event, "joint": 3, **place}

    async def act(client):
        async with client.ws_connect("/socket") as other:
            await other.send_json(grab("a", "down", 9))
            await asyncio.to_thread(until, lambda: studio.commands)
            async with client.ws_connect("/socket") as tab:
                await tab.send_json(grab("a", "up", 0))  # not the other tab's
                for step in (("a", "down", 1), ("b", "down", 2), ("a", "move", 3), ("b", "up", 4)):
                    await tab.send_json(grab(*step))
            await asyncio.to_thread(until, lambda: len(studio.commands) == 6)
            return [*studio.commands]

    other, *own = with_client(studio, act)
    assert [(hold.client[-1], hold.event, hold.position[2]) for hold in own[-2:]] == [
        ("b", "up", 4),
        ("a", "up", 3),
    ]
    assert other.client not in {hold.client for hold in own}


def test_one_headset_works_the_puppet_and_a_closed_tab_leaves_nothing_held(studio):
    def headset(height):
        return {"type": "headset", "head": {"position": [0, 0, height], "rotation": [0, 0, 0, 1]}}

    async def act(client):
        async with client.ws_connect("/socket") as first:
            await first.send_json({"type": "gamepad", "axes": [1], "buttons": [1]})
            await first.send_json(headset(1.6))
            await first.send_json(headset(1e9))
            await first.send_str(NEXT)
            await first.receive()
            async with client.ws_connect("/socket") as second:
                await second.send_json({"type": "headset"})

    with_client(studio, act)
    until(lambda: len(studio.commands) == 4)
    assert studio.commands[1].head.position == (0, 0, 1.6)
    assert studio.commands[2:] == [Gamepad([], []), Headset()]


def test_a_second_headset_takes_over_only_from_a_silent_one():
    wearer, worn = Wearer(), Headset(Place((0, 0, 1.6), (0, 0, 0, 1)))
    turns = [("a", 0.0), ("b", 0.5), ("a", 0.9), ("b", 1.5), ("b", 2.0), ("a", 2.1)]
    admitted = [wearer.admits(tab, worn, now) for tab, now in turns]
    assert admitted == [True, False, True, False, True, False]


def test_the_stage_for_streaming_is_a_page_with_no_controls(studio):
    status, page = fetch(studio, "/stage")
    assert (status, "stream.js" in page, "<button" in page) == (200, True, False)
    assert fetch(studio, "/static/stream.js")[0] == 200
