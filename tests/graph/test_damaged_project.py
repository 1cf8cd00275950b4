"""A launch on a project that has lost its tail."""

from tests.support.commands import run, saved
from tests.support.data import data_file


def test_the_launch_goes_on_in_a_recovered_copy_and_says_what_was_lost(stepped, tmp_path, caplog):
    content = data_file("released/shot.puppet").read_bytes()[:-4096]
    path = saved(tmp_path / "shot.puppet", content)
    statuses, recorder = stepped.launch(f"project:={path}").statuses(), "/puppet/keyframe_recorder"
    stepped.until(lambda: recorder in statuses)
    assert "Lost: the mesh cactus" in statuses[recorder].message
    assert "Lost: the mesh cactus" in caplog.text
    stepped.do("keyframe_recorder/rename", take=2, name="Saved")
    stepped.close()
    assert path.read_bytes() == content
    assert run("inspect", path)["takes"]["2"]["name"] == "Saved"
