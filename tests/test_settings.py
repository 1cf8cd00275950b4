import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import SHARE, write_atomically
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.pipeline.tuning import Tuning


@pytest.mark.parametrize("value", [2, 2.0, "2", " 2.0 ", "2e0"])
def test_a_whole_number_stands_for_a_float_and_back(value):
    settings = IdentifierSettings().updated({"settle_time": value, "average_frames": value})
    assert (repr(settings.settle_time), repr(settings.average_frames)) == ("2.0", "2")


@pytest.mark.parametrize("value", [True, "true", "True", "YES", "on"])
def test_ways_of_saying_yes(value):
    assert MapperSettings().updated({"left_handed": value}).left_handed is True


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("settle_time", "soon", "'settle_time' must be a number from 0 to 10, not 'soon'"),
        ("settle_time", "1,5", "not '1,5'"),
        ("settle_time", float("nan"), "from 0 to 10"),
        ("settle_time", True, "must be a number"),
        ("average_frames", 2.5, "a whole number"),
        ("filter", "kalman", "one of one_euro, moving_average, none"),
        ("mounts", "desk", "must be a list"),
        ("mounts", ["desk 0 0"], "must be `name x y z roll pitch yaw`"),
        ("setle_time", 1, "no parameter 'setle_time'; there are labelling"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value, message):
    with pytest.raises(PuppetError, match=message):
        IdentifierSettings().updated({name: value})


def test_the_shipped_parameter_files():
    assert Tuning.read(SHARE / "config/live.yaml") == Tuning()
    assert Tuning.read(SHARE / "config/paper.yaml").identifier.labelling == "greedy"


@pytest.mark.parametrize(
    ("heading", "applies"),
    [
        *(("/**:", True), ("/**/renderer:", True), ("/puppet/renderer:", True)),
        *(("puppet:\n renderer:", True), ("/*/renderer:", True), ("/puppet/**:", True)),
        *(("/other/renderer:", False), ("/**/ik_solver:", False)),
    ],
)
def test_which_sections_apply_to_a_node(tmp_path, heading, applies):
    (tmp_path / "p.yaml").write_text(f"{heading}\n  ros__parameters:\n    port: 9\n")
    values = read_parameters(tmp_path / "p.yaml").values("renderer", ["port"], "puppet")
    assert values == ({"port": "9"} if applies else {})


def test_a_bare_node_name_applies_in_any_namespace(tmp_path):
    (tmp_path / "p.yaml").write_text("renderer:\n  ros__parameters:\n    port: 9\n")
    assert read_parameters(tmp_path / "p.yaml").values("renderer", [], "puppet") == {"port": "9"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("filter: none", "must hold a node's name, then `ros__parameters:`"),
        ("/**/hand_identifer:\n  ros__parameters: {}", "no node is called 'hand_identifer'"),
        ("hand_identifier:\n  ros__parameters:\n    filtr: none", "no parameter 'filtr'"),
        ("/**:\n  ros__parameters:\n    cutoff: -1", "p.yaml: hand_identifier: parameter 'cutoff'"),
        ("a: &a {b: *a}", "not valid YAML|must hold"),
        ("[" * 5000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_wrong_parameter_file(tmp_path, text, message):
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(PuppetError, match=message):
        Tuning.read(tmp_path / "p.yaml")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "take.glb", b"old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(PuppetError, match=r"take\.glb: cannot be written: No space left"):
        write_atomically(tmp_path / "take.glb", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
