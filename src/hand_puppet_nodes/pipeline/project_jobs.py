"""The recorder's jobs, as their worker calls them."""

from collections.abc import Mapping
from pathlib import Path

from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.takes import Take
from hand_puppet_nodes.pipeline import layers, takes
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.takes.cast import stored_character
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.timeline_record import unpack
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline
from hand_puppet_nodes.takes.verbs import ExportPoses


def export_take(
    store: Store, take: Take, output: Path, to: ExportPoses, progress: Progress
) -> None:
    takes.export_take(store, take, output, to.fps, progress, to.in_place, to)


def export_layers(
    store: Store, stack: Stack, output: Path, to: ExportPoses, progress: Progress
) -> None:
    layers.export_stack(store, stack, output, to.fps, progress, to.in_place, to)


def export_keys(
    store: Store, packed: bytes, output: Path, to: ExportTimeline, progress: Progress
) -> None:
    from hand_puppet_nodes.pipeline.timelines import export_timeline  # slow to import

    character = stored_character(store, (timeline := unpack(packed)).rig.id)
    export_timeline(character, timeline, output, progress, to.in_place, to)


def solve_take(
    store: Store,
    take: Take,
    number: int,
    files: tuple[str, str],
    settings: Mapping[str, object],
    progress: Progress,
) -> Take:
    character, tuning = load_character(*files), Tuning().choosing(settings)
    return takes.solve_take(store, take, number, character, tuning, progress)
