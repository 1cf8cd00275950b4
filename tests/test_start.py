"""What a start does not import, which is most of why it is quick."""

import subprocess
import sys

from hand_puppet_nodes.pipeline.tuning import Tuning

_LIVE = """
from hand_puppet_nodes.runtime.launch_file import find_launch_file, read_launch_file
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.nodes import find_node

for entry in read_launch_file(find_launch_file("live"), {}):
    find_node(entry.executable)
HandIdentifier(IdentifierSettings(), {})
"""


def imported_by(program):
    command = [sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_the_commands_are_listed_without_the_libraries():
    assert not imported_by("import hand_puppet_nodes.cli.app") & {"numpy", "yaml", "rclpy"}


def test_the_live_nodes_and_their_cached_kernels_load_without_scipy():
    Tuning().new_identifier()  # so that its kernels are cached
    modules = imported_by(_LIVE)
    assert "hand_puppet_nodes.nodes.keyframe_recorder" in modules
    assert not modules & {"scipy.linalg", "scipy.sparse", "scipy.ndimage", "rclpy"}
