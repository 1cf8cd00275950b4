"""The manual against the code."""

import re
from importlib.util import find_spec

import pytest

from hand_puppet_nodes import __version__
from hand_puppet_nodes.formats.parameters import NODE_NAMES
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.nodes import find_node
from tests.support.data import ROOT, need

REFERENCE = (ROOT / "docs/reference.md").read_text()


@pytest.mark.parametrize("node", NODE_NAMES)
def test_the_reference_has_every_parameter_as_declared(node):
    need(find_spec("rclpy"), "rclpy")
    section = REFERENCE.split(f"### `{node}`")[1].split("\n#")[0]
    rows = {row[1]: row[0] for row in re.finditer(r"^\| `(\w+)`.*", section, re.MULTILINE)}
    rules = find_node(node).DEFAULTS.rules()
    assert rows.keys() == rules.keys()
    for name, rule in rules.items():
        assert rule.description in rows[name]
        assert ("†" in rows[name]) == rule.fixed
        if rule.default != "" and not isinstance(rule.default, tuple):
            assert f"`{str(rule.default).lower()}`" in rows[name]


def test_the_reference_has_every_topic():
    assert len(topics.ALL) > 10
    for topic in topics.ALL:
        assert f"| `{topic.name}` | `{topic.ros_type.replace('/msg/', '/')}`" in REFERENCE


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_package_files_agree_on_the_version_and_the_nodes():
    setup = (ROOT / "setup.py").read_text()
    assert f"<version>{__version__}</version>" in (ROOT / "package.xml").read_text()
    assert all(f'"{word}"' in setup for word in (__version__, *NODE_NAMES))


def test_the_build_for_ros_installs_every_library():
    required = (ROOT / "setup.py").read_text().split("install_requires")[1].split("extras_")[0]
    command = (ROOT / "docs/ros2.md").read_text().split("pip install")[1].split("python -m")[0]
    names = re.findall(r'^ +"([\w-]+)', required, re.MULTILINE)
    assert len(names) > 10
    assert [name for name in names if name not in command] == []
