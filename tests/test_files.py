import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.yaml_files import read_yaml


def test_yaml_that_a_no_break_space_has_broken_says_so(tmp_path):
    (tmp_path / "a.yaml").write_text("head:\N{NO-BREAK SPACE}Skull\nhips: Pelvis\n", "utf-8")
    with pytest.raises(PuppetError, match=r"line 2: .* no-break spaces"):
        read_yaml(tmp_path / "a.yaml")
