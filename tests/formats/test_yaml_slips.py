"""Slips in YAML that cannot be seen are named."""

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.yaml_files import parse_yaml


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a:\n  b:\xa01", "line 2: has a no-break space"), ("a:\n\tb: 1", "line 2: .*not tabs")],
)
def test_an_unseen_slip_is_named(text, cause):
    with pytest.raises(PuppetError, match=cause):
        parse_yaml(text.encode())


def test_quoted_text_keeps_its_no_break_space():
    assert parse_yaml('a: "b:\xa0c"'.encode()) == {"a": "b:\xa0c"}
