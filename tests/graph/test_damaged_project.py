"""A launch on a project that has lost its tail."""

from tests.support.commands import run, saved
from tests.support.data import data_file


def test_the_launch_goes_on_in_a_recovered_copy_and_says_what_was_lost(launch, tmp_path):
    content = data_file("released/shot.puppet").read_bytes()[:-4096]
    path = saved(tmp_path / "shot.puppet", content)
    running, probe = launch("source:=none", f"project:={path}"), launch.probe()
    running.wait_for("Lost: the mesh cactus")
    statuses, recorder = probe.statuses(), "/puppet/keyframe_recorder"
    probe.until(lambda: recorder in statuses)
    assert "Lost: the mesh cactus" in statuses[recorder].message
    assert probe.ask("keyframe_recorder/rename", take=2, name="Saved").successful
    assert running.stop() == 0
    assert path.read_bytes() == content
    assert run("inspect", path)["takes"]["2"]["name"] == "Saved"
