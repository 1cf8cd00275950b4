"""Performing a whole recording of hands on a character."""

from dataclasses import dataclass
from pathlib import Path

from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.parameters import read_parameters
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.geometry.compiled import explaining_delay
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.recordings import Recorded
from hand_puppet_nodes.pipeline.tuning import Tuning


@dataclass(frozen=True)
class Rendition:
    footage: Footage
    share_controlled: float  # of the frames, in which a hand had control
    notes: list[str]


def render(
    path: Path,
    recorded: Recorded,
    character: LoadedCharacter,
    tuning: Tuning,
    scheme_is_chosen: bool,
    in_place: bool,
) -> Rendition:
    """Performs a recording.

    A scheme that does not fit the character is refused if the user chose it, and replaced
    otherwise.
    """
    with explaining_delay():
        performer = Performer(character.rig, tuning)
    performer.mapper.require_fit(scheme_is_chosen)
    with concerning(path):
        clip = performer.perform(recorded.inputs, recorded.span, recorded.faces)
    if in_place:
        clip = without_travel(character.rig, clip)
    notes = [f"{damage}; what is intact was used." for damage in recorded.damage]
    if note := performer.mapper.note():
        notes.append(note)
    if not performer.controlled_frames:
        delay = tuning.identifier.settle_time
        notes.append(f"No hand stayed the {delay:g} s that it takes to gain control.")
    fraction = performer.controlled_frames / max(performer.frames, 1)
    return Rendition(footage_of(character, clip, recorded.name), fraction, notes)


def video_settings(
    params_file: Path | None, accept_metrics: bool = False, hand_model: str = ""
) -> WebcamSettings:
    """`webcam_driver`'s settings from the parameter file, overridden by the other arguments."""
    node, rules = "webcam_driver", WebcamSettings.rules()
    values = read_parameters(params_file).values(node, rules) if params_file else {}
    values.pop("use_sim_time", None)
    given = {"accept_mediapipe_metrics": accept_metrics, "hand_model": hand_model}
    with concerning(f"{params_file}: {node}"):
        return WebcamSettings().updated(values | {name: v for name, v in given.items() if v})
