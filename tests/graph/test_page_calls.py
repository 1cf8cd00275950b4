"""The page's calls, from the studio's link to the nodes and back."""

import re

import pytest

from hand_puppet_nodes.files import names_file
from hand_puppet_nodes.messages.topics import CONTROLS, PROJECT, TIMELINE
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.studio.page_calls import PAGE_NODES
from hand_puppet_nodes.studio.protocol import Asked
from hand_puppet_nodes.studio.studio_link import StudioLink

RECORDER, SET = "keyframe_recorder", "set_parameters_atomically"


@pytest.fixture
def calls(stepped):
    """Makes some calls at once, and gives their replies in the same order."""
    stepped.launch("project:=a.puppet", "mode:=pose")
    obey = StudioLink(stepped.node, "/puppet", find_node).puppet.obey
    timeline = stepped.latched(TIMELINE)
    stepped.until(lambda: timeline().rig)

    def make(*arguments):
        replies = {}
        for number, (service, given) in enumerate(arguments):
            obey(Asked(service, given, lambda *reply, n=number: replies.update({n: reply[:2]})))
        stepped.until(lambda: len(replies) == len(arguments))
        stepped.run(0.2)
        return [replies[number] for number in range(len(arguments))]

    return make


def test_every_call_of_a_burst_is_answered_and_they_keep_their_order(stepped, calls):
    seeks = [(f"{RECORDER}/timeline/seek", {"frame": frame}) for frame in range(1, 31)]
    key = (f"{RECORDER}/timeline/key", {})
    move = (f"{RECORDER}/timeline/move_keys", {"frames": [12, 30], "by": 2})
    replies = calls(*seeks[:12], key, *seeks[12:], key, move)
    assert {ok for ok, _ in replies} == {True}
    assert replies[-1] == (True, "Moved keys")
    assert [key.frame for key in stepped.latched(PROJECT)().keys] == [0, 14, 32]


def test_a_list_is_the_same_as_commas(stepped, calls):
    timeline, selected = stepped.latched(TIMELINE), []
    for parts in (["head", "leftHand"], [], "head, leftHand"):
        stepped.do(f"{RECORDER}/timeline/select", parts=parts)
        stepped.run(0.1)
        selected.append(timeline().selected)
    assert (len(selected[0]), selected[1], selected[2]) == (2, [], selected[0])


def test_a_switch_is_set_and_a_nodes_own_refusal_comes_back(stepped, calls):
    done, refused = calls((f"puppet_mapper/{SET}", {"left_handed": True}), (f"{RECORDER}/redo", {}))
    assert (done, stepped.latched(CONTROLS)().body_hand) == ((True, ""), "left")
    assert refused == (False, "there is nothing to redo")


def test_a_malformed_or_forbidden_call_names_its_fault_and_changes_nothing(
    stepped, calls, tmp_path
):
    faults = [
        (f"{RECORDER}/timeline/rate", {"fps": "quick"}, "'fps' must be a number"),
        (f"{RECORDER}/timeline/rate", {"fps": 1e400}, "'fps' must be a number"),
        (f"{RECORDER}/timeline/rate", {"fps": [12]}, "'fps' must be a number"),
        (f"{RECORDER}/timeline/rate", {"fps": 12, "rate": 1}, "no parameter 'rate'"),
        (f"{RECORDER}/timeline/select", {"parts": [["head"]]}, "'parts' must be"),
        (f"{RECORDER}/timeline/export", {"name": None}, "'name' must be text"),
        (f"{RECORDER}/timeline/clear", {"all": True}, "takes no arguments, and was given all"),
        (f"{RECORDER}/timeline/export", {"path": "a.glb"}, "a file, as parameter 'path'"),
        (f"{RECORDER}/open_clip", {"contacts_file": "a"}, "a file, as parameter 'contacts_file'"),
        (f"{RECORDER}/open_clip", {"clip_roles": "a"}, "a file, as parameter 'clip_roles'"),
        (f"{RECORDER}/correct_roles", {"roles": "a: b.yaml"}, "a file, as parameter 'roles'"),
        (f"{RECORDER}/{SET}", {"loop": False, "mode": "dance"}, "'mode' must be one of"),
        (f"{RECORDER}/{SET}", {"project": "b.puppet"}, "may not set parameter 'project'"),
        (f"puppet_mapper/{SET}", {"scheme": "a.yaml"}, "may not set parameter 'scheme'"),
        (f"ik_solver/{SET}", {"character": "a.glb"}, "may not call"),
        (f"/other/{RECORDER}/record", {}, "may not call"),
        (f"{RECORDER}/fly", {}, "may not call"),
    ]
    states = stepped.latched(TIMELINE), stepped.latched(PROJECT)
    before = [state() for state in states]
    replies = calls(*((service, given) for service, given, _ in faults))
    for (ok, message), (*_, cause) in zip(replies, faults, strict=True):
        assert (ok, cause in message) == (False, True), message
    assert [state() for state in states] == before
    assert not [*tmp_path.glob("*.glb")]


def test_an_argument_that_is_described_as_a_file_is_known_for_one():
    described = {
        name
        for node in PAGE_NODES
        for command in find_node(node).commands().values()
        for name, rule in (command.arguments.rules() if command.arguments else {}).items()
        if not isinstance(rule.default, bool)
        and re.search(r"\bfile\b(?!'s)|\bfolder|YAML|\.glb", rule.description)
    }
    assert {name for name in described if names_file(name, "a")} == described >= {"path", "roles"}
