import os

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.environment import stay_on_loopback
from hand_puppet_nodes.graph.launch_file import find_launch_file, read_launch_file

STAGES = {"hand_identifier", "puppet_mapper", "balance_controller", "ik_solver", "renderer"}
NODE = "- node: {pkg: hand_puppet_nodes, exec: renderer, %s}"


def live(**arguments):
    return {node.name: node for node in read_launch_file(find_launch_file("live"), arguments)}


@pytest.mark.parametrize(
    ("source", "drivers"),
    [
        *(("demo", {"demo_driver"}), ("virtual", set()), ("none", set())),
        *(("leap", {"leap_driver"}), ("leap_ws", {"leap_driver"}), ("take.json", {"leap_driver"})),
    ],
)
def test_the_source_chooses_the_driver(source, drivers):
    assert live(source=source).keys() == STAGES | drivers


@pytest.mark.parametrize("path", ["Ann's take (2).json", "$(env HOME) \\ é.json", "007"])
def test_a_users_path_stays_text(path):
    assert ("source", path) in live(source=path)["leap_driver"].parameters


def test_the_subset(tmp_path, monkeypatch):
    monkeypatch.setenv("STAGE", "left")
    (tmp_path / "my.yaml").write_text(
        """launch:
        - arg: {name: who, default: ann, choice: [{value: ann}, {value: bo}]}
        - let: {name: home, value: "/$(env STAGE)/$(env UNSET 'a b')", if: "false"}
        - let: {name: home, value: "/$(env STAGE)/$(var who)"}
        - node:
            pkg: hand_puppet_nodes
            exec: renderer
            name: screen
            namespace: $(var home)
            if: $(and $(not-equals $(var who) ann) $(not false))
            remap: [{from: pose, to: /other/pose}]
            param: [{from: $(dirname)/p.yaml}, {name: port, value: 9}]
        """
    )
    (node,) = read_launch_file(tmp_path / "my.yaml", {"who": "bo"})
    assert (node.name, node.namespace, node.remaps) == (
        "screen",
        "left/bo",
        [("pose", "/other/pose")],
    )
    assert node.parameters == [tmp_path / "p.yaml", ("port", "9")]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("- include: {file: other.yaml}", "action 1: 'include' needs the real `ros2 launch`"),
        (NODE % "respawn: true", "'respawn' needs the real"),
        (NODE % "if: $(eval 1)", r"\$\(eval\) needs the real"),
        (NODE % "if: maybe", "'maybe' is not true or false"),
        (NODE % "name: $(var nobody)", "not declared"),
        (NODE % "name: $(var", "unclosed"),
        (NODE % "namespace: my puppet", "'my puppet' is not a ROS name"),
        (NODE % "param: 3", "not laid out as"),
        ("- node: {pkg: rviz2, exec: rviz2}", "the package 'rviz2' needs the real"),
        ("- node: {exec: renderer}", "'pkg' is missing"),
        ("- arg: {name: who}", "'who' is required; add who:=VALUE"),
        ("- arg: {name: who, default: cy, choice: [{value: ann}]}", "must be one of ann"),
        ("", "must hold `launch:`"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, action, message):
    (tmp_path / "my.yaml").write_text(f"launch:\n{action}")
    with pytest.raises(PuppetError, match=message):
        read_launch_file(tmp_path / "my.yaml", {})


def test_a_users_own_network_settings_win(monkeypatch):
    monkeypatch.setattr(os, "environ", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"})
    stay_on_loopback()
    assert os.environ == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}
