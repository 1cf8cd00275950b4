import os

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.runtime.environment import stay_on_loopback
from hand_puppet_nodes.runtime.launch_file import find_launch_file, read_launch_file
from tests.support.graph import parameters

STEPS = {"hand_identifier", "puppet_mapper", "balance_controller", "ik_solver", "renderer"}
DRIVERS = {"demo_driver", "leap_driver", "hand_driver"}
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
    assert live(source=source).keys() & (STEPS | DRIVERS) == STEPS | drivers


@pytest.mark.parametrize(
    ("name", "arguments", "mode"),
    [
        *(("live", {}, None), ("replay", {}, None), ("live", {"mode": "pose"}, "pose")),
        *(("posing", {}, "pose"), ("vr", {}, "pose"), ("vr", {"mode": "perform"}, "perform")),
    ],
)
def test_a_mode_wins_over_the_parameter_file_only_if_it_is_asked_for(name, arguments, mode):
    nodes = read_launch_file(find_launch_file(name), arguments)
    (recorder,) = [node for node in nodes if node.name == "keyframe_recorder"]
    assert dict(recorder.parameters[1:]).get("mode") == mode
    assert ("hmd_driver" in [node.name for node in nodes]) == (name == "vr")


def test_the_network_is_passed_on_only_if_it_is_asked_for():
    def given(**arguments):
        nodes = read_launch_file(find_launch_file("vr"), arguments)
        found = [node.parameters for node in nodes if node.name == "renderer"]
        return [dict(one for one in listed if isinstance(one, tuple)) for listed in found]

    assert ["network" in values for values in given()] == [False]
    (values,) = given(network="127.0.0.1", certificate="my.pem")
    assert (values["network"], values["certificate"]) == ("127.0.0.1", "my.pem")
    assert given(network="127.0.0.1", studio="false") == []


def test_an_argument_that_is_not_given_leaves_the_parameter_file_standing(launch, tmp_path):
    file = parameters(tmp_path, "keyframe_recorder", project=str(tmp_path / "shot.puppet"))
    launch("source:=none", file)
    assert launch.probe().latched("project")()["path"] == str(tmp_path / "shot.puppet")
    for node, name in (
        ("ik_solver", "character"),
        ("ik_solver", "roles"),
        ("mesh_deformer", "mesh"),
    ):
        assert name not in dict(live()[node].parameters[1:])
        assert live(**{name: "a"})[node].parameters[-1] == (name, "a")


def test_an_outside_driver_replaces_the_source():
    nodes = live(source="leap", driver="glove")
    assert nodes.keys() & DRIVERS == {"hand_driver"}
    assert [node.executable for node in nodes.values() if node.outside] == ["glove"]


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


def test_an_included_file_shares_the_variables(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.yaml").write_text(
        """launch:
        - arg: {name: who, default: nobody}
        - arg: {name: tool, default: pen}
        - let: {name: last, value: $(var who)}
        - node: {exec: $(dirname)/$(var tool), name: same, namespace: $(var who)}
        """
    )
    (tmp_path / "my.yaml").write_text(
        """launch:
        - include: {file: $(dirname)/parts/one.yaml, arg: [{name: who, value: ann}]}
        - include: {file: absent.yaml, unless: "true"}
        - include: {file: $(dirname)/parts/one.yaml, arg: [{name: who, value: $(var last)2}]}
        - node: {exec: $(dirname)/$(var who)}
        """
    )
    nodes = read_launch_file(tmp_path / "my.yaml", {"tool": "brush"})
    assert [(node.executable, node.full_name) for node in nodes] == [
        (f"{tmp_path}/parts/brush", "/ann/same"),
        (f"{tmp_path}/parts/brush", "/ann2/same"),
        (f"{tmp_path}/ann2", f"{tmp_path}/ann2"),
    ]
    with pytest.raises(PuppetError, match=r"no argument 'tol'; there are who, tool$"):
        read_launch_file(tmp_path / "my.yaml", {"tol": "brush"})


def test_includes_that_multiply_are_bounded(tmp_path):
    for level in range(30):
        include = f"- include: {{file: $(dirname)/{level + 1}.yaml}}\n"
        (tmp_path / f"{level}.yaml").write_text(f"launch:\n{include * 2}")
    (tmp_path / "30.yaml").write_text("launch: []")
    with pytest.raises(PuppetError, match="at most 64 files"):
        read_launch_file(tmp_path / "0.yaml", {})


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("- group: []", "action 1: 'group' needs the real `ros2 launch`"),
        ("- include: {file: absent.yaml}", "action 1: absent.yaml: no such file"),
        ("- include: {file: other.launch.py}", "other.launch.py: needs the real"),
        ("- include: {file: $(dirname)/my.yaml}", "action 1: my.yaml: includes itself"),
        ("- include: {file: a.yaml, arg: [{name: who}]}", "'value' is missing"),
        (NODE % "respawn: true", "'respawn' needs the real"),
        (NODE % "if: $(eval 1)", r"\$\(eval\) needs the real"),
        (NODE % "if: maybe", "'maybe' is not true or false"),
        (NODE % "name: $(var nobody)", "not declared"),
        (NODE % "name: $(var", "unclosed"),
        (NODE % "namespace: my puppet", "'my puppet' is not a ROS name"),
        (NODE % "param: 3", "not laid out as"),
        ("- node: {pkg: rviz2, exec: rviz2}", "the package 'rviz2' needs the real"),
        ("- node: {pkg: hand_puppet_nodes}", "'exec' is missing"),
        ("- arg: {name: who}", "'who' is required; add who:=VALUE"),
        ("- arg: {name: who, default: cy, choice: [{value: ann}]}", "must be one of ann"),
        ("", "must hold `launch:`"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, action, message):
    (tmp_path / "my.yaml").write_text(f"launch:\n{action}")
    with pytest.raises(PuppetError, match=message):
        read_launch_file(tmp_path / "my.yaml", {})


def test_discovery_that_is_off_stays_off(monkeypatch):
    monkeypatch.setattr(os, "environ", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"})
    stay_on_loopback()
    assert os.environ == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}
