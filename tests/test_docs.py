"""The manual against the code."""

import re
import shlex
from contextlib import closing

import pytest
import yaml
from typer.main import get_command

from hand_puppet_nodes import __version__
from hand_puppet_nodes.cli.app import app
from hand_puppet_nodes.formats.parameters import NODE_NAMES
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.project.clip_request import Choices
from hand_puppet_nodes.runtime.bus import SET_PARAMETERS, NodeOptions
from hand_puppet_nodes.runtime.local_bus import LocalBus
from tests.support.data import ROOT
from tools import generate

PACKAGE = ROOT / "src/hand_puppet_nodes"
PAGES = {page: page.read_text() for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
REFERENCE = PAGES[ROOT / "docs/reference.md"]
HANDPUPPET = get_command(app)


def section(heading):
    """Of the reference, up to the next heading of any level."""
    return REFERENCE.split(f"# {heading}\n")[1].split("\n#")[0]


def rows(text):
    """The cells of each row that begins with code."""
    return [row.split(" | ") for row in re.findall(r"^\| (`.*) \|$", text, re.MULTILINE)]


def code(text):
    return re.findall(r"`([^`]+)`", text)


def commands(group=HANDPUPPET, prefix="handpuppet"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


@pytest.mark.parametrize("node", NODE_NAMES)
def test_the_reference_has_every_parameter_as_declared(node):
    listed = dict(re.findall(r"^- `(\w+)`(.*)", section(f"`{node}`"), re.MULTILINE))
    rules = find_node(node).DEFAULTS.rules()
    assert listed.keys() == rules.keys()
    for name, rule in rules.items():
        assert rule.description in listed[name]
        assert ("†" in listed[name]) == rule.fixed
        if rule.default != "" and not isinstance(rule.default, tuple):
            assert f"`{str(rule.default).lower()}`" in listed[name]


def test_the_reference_has_every_topic():
    assert len(topics.ALL) > 10
    for topic in topics.ALL:
        kind = topic.ros_type.replace("/msg/", "/")
        if kind == "std_msgs/String":
            entries = re.findall(r"^- (.*)", section("JSON topics"), re.MULTILINE)
            assert any(re.search(f"(^|and )`{topic.name}`", one) for one in entries), topic.name
        else:
            assert f"| `{topic.name}` | `{kind}`" in section("Topics")


def test_the_references_lists_and_the_pages_types_are_as_make_generate_writes_them():
    assert generate.reference() == REFERENCE
    assert generate.page_types() == generate.TYPES.read_text(encoding="utf-8")


def test_the_reference_has_every_clip_setting():
    assert {code(row[0])[0] for row in rows(section("Clip settings"))} == Choices.rules().keys()


@pytest.mark.parametrize("name", [one for one in NODE_NAMES if find_node(one).commands()])
def test_a_node_offers_the_commands_that_it_declares(name):
    """As it is set up. It is never started."""
    given = {"renderer": {"port": 0}, "finger_solver": {"map": "hand.yaml"}}.get(name, {})
    with closing(node := find_node(name)(bus := LocalBus(), NodeOptions(parameters=given))):
        offered = [one for one, services in bus.services.items() for _ in services]
    declared = (*node.commands(), SET_PARAMETERS)
    assert sorted(offered) == sorted(f"/{name}/{one}" for one in declared)


def test_the_reference_has_every_command_option_and_launch_argument():
    text = section("Commands") + section("Options")
    assert all(f"| `{name} " in text for name, _ in commands())
    options = {word for _, one in commands() for option in one.params for word in option.opts}
    assert {*re.findall(r"--[\w-]*\w", text)} - {"--ros-args", "--help"} == {
        word for word in options if word.startswith("--")
    }
    for file in ROOT.glob("launch/*.launch.yaml"):
        actions = yaml.safe_load(file.read_text())["launch"]
        names = {action["arg"]["name"] for action in actions if "arg" in action}
        assert names <= {*code(section("Launch files"))}, file.name


def test_every_command_that_is_shown_has_options_that_exist():
    known, pattern = dict(commands()), r"^(?:\$ )?(handpuppet (?:bag |blender )?\w+)(.*)"
    shown = [line for text in PAGES.values() for line in re.findall(pattern, text, re.MULTILINE)]
    assert len(shown) > 50
    for name, words in shown:
        known[name].make_context(name, shlex.split(words, comments=True))


def test_links_lead_to_a_file_and_a_heading():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
            assert anchor in ("", *anchors), f"{page.name}: {file}"


def test_the_readme_leads_to_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


def test_the_files_that_are_named_exist_and_each_method_has_code_and_a_test():
    for page, text in PAGES.items():
        for path in re.findall(r"`((?:\w+/)+[\w.-]+\.(?:py|ts|yaml|xml|rules))`", text):
            homes = (ROOT, PACKAGE, ROOT / "tests")
            assert any((home / path).exists() for home in homes), f"{page.name}: {path}"
    tables = re.findall(r"\| Code \| Tests \|\n.*\n((?:\|.*\n)+)", PAGES[ROOT / "docs/method.md"])
    assert len(tables) == 6
    for row in "".join(tables).splitlines():
        for home, cell in zip((PACKAGE, ROOT / "tests"), row.split("|")[-3:-1], strict=True):
            assert code(cell), row
            assert all((home / path).exists() for path in code(cell)), row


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
