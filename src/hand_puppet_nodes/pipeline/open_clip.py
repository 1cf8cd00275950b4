"""The jobs of the studio's open clip. Each step is done anew only if its inputs have changed."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import check_output, user_path, write_atomically
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.clip_settings import Naming, Reading
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.contact_file import parse_contacts, read_contacts, write_contacts
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.formats.vrma import face_of
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.line_of_action import control_weights
from hand_puppet_nodes.pipeline.applying import Applied, apply_clip, as_rig_clip
from hand_puppet_nodes.pipeline.clips import opened_take, parts_by_name, read_clip
from hand_puppet_nodes.pipeline.key_picture import key_picture
from hand_puppet_nodes.pipeline.reduction import BLENDER_STRAYS, Reduction, reduce
from hand_puppet_nodes.pipeline.takes import take_footage
from hand_puppet_nodes.pipeline.timelines import keyed_timeline
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.clip_files import path_of
from hand_puppet_nodes.project.clip_request import CONTACTS, PICTURE, ClipRequest, Reduced
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.settings import only
from hand_puppet_nodes.shot.sources import Samples
from hand_puppet_nodes.shot.state import ClipResult
from hand_puppet_nodes.shot.takes import Take

T = TypeVar("T")

CURVE_POINTS = 2000
_KEYING = ("tolerance", "method", "curves", "per_part")


class ClipCache:
    def __init__(self) -> None:
        self._steps: dict[str, tuple[Hashable, Any]] = {}

    def show(
        self, store: Store, request: ClipRequest, known: ClipRequest | None, progress: Progress
    ) -> Reduced:
        choices = request.choices
        character, opened, applied, contacts = self._applied(store, request)
        if choices.format == "vrma":  # whose skeleton is not the character's, and keys are straight
            reduction = _reduced(applied, request.choosing(curves="linear"), ".glb", progress)
        else:
            reduction = _reduced(applied, request, f".{choices.format}", progress)
        motion, rig = reduction.applied.footage.motion, character.rig
        result = ClipResult(
            request.name,
            rig.id,
            opened.clips,
            motion.duration,
            reduction.report(),
            _curve(reduction),
            {part: list(spans) for part, spans in applied.spans.items()},
            control_weights(rig.skeleton, rig.roles).round(4).tolist() if rig.is_humanoid else [],
        )
        face = face_of(reduction.applied.footage, motion.times)
        keyed = Samples.of(rig, replace(clip_of(character, reduction.played), face=face))
        keying = {name: getattr(choices, name) for name in _KEYING}
        if known and known.choosing(**keying) == request:
            return Reduced(result, contacts, keyed, None)
        whole = Samples.of(rig, as_rig_clip(character, reduction.applied))
        return Reduced(result, contacts, keyed, whole)

    def write(
        self,
        store: Store,
        request: ClipRequest,
        output: Path,
        naming: Naming,
        travel: str,
        progress: Progress,
    ) -> str:
        """Writes the keys, their picture or the contacts.

        Returns a few words on what the file holds.
        """
        (character, opened, applied, _), suffix = (
            self._applied(store, request),
            output.suffix.lower(),
        )
        check_output(output, [suffix], *character.gltf.pictures, *opened.footage.gltf.pictures)
        if suffix == CONTACTS:
            write_contacts(output, applied.spans)
            return ""
        drawn = suffix == PICTURE
        reduction = _reduced(
            applied, request, f".{request.choices.format}" if drawn else suffix, progress, travel
        )
        with concerning(output):
            content, report = (
                key_picture(reduction) if drawn else reduction.encoded(naming),
                reduction.report(),
            )
        write_atomically(output, content)
        words = f"{report['keys']} keys, worst error {report['worst_error_mm']} mm"
        if reduction.strays_in_blender and not drawn:
            words += f". {BLENDER_STRAYS}; for them, choose linear curves"
        return words

    def timeline(
        self, store: Store, request: ClipRequest, fps: float, progress: Progress
    ) -> Timeline:
        character, _, applied, _ = self._applied(store, request)
        with concerning(request.name):
            return keyed_timeline(character, applied, _keying(request), fps, progress)

    def _applied(
        self, store: Store, request: ClipRequest
    ) -> tuple[LoadedCharacter, Opened, Applied, str]:
        """Opens and applies the clip.

        Nothing is cached unless all succeeds, so a bad file costs none.
        """
        source, choices, steps = (request.file, request.take), request.choices, dict(self._steps)

        def step(name: str, inputs: Hashable, make: Callable[[], T]) -> T:
            if name not in steps or steps[name][0] != inputs:
                steps[name] = inputs, make()
            return cast(T, steps[name][1])

        reading = only(Reading, choices)
        character = step("character", request.rig, lambda: stored_character(store, request.rig))
        opened = step("opened", (source, reading), lambda: _opened(store, request, reading))
        if choices.contacts_file:
            path = user_path(choices.contacts_file, "contacts file")
            try:
                spans = read_contacts(path, parts_by_name(opened))
            except PuppetError as error:  # a dropped file is known by its name alone
                raise PuppetError(str(error).replace(str(path), path.name)) from error
        else:
            with concerning("contacts"):
                spans = parse_contacts(choices.spans(), parts_by_name(opened))
        contacts = msgspec.json.encode(spans).decode()
        onto = None if request.take and request.take.rig == request.rig else character
        inputs = source, reading, request.rig, contacts, choices.root
        with concerning(request.name):
            applied = step("applied", inputs, lambda: apply_clip(opened, onto, spans, choices.root))
        self._steps = steps
        return character, opened, applied, contacts


_CLIP = ClipCache()
show, write, timeline = _CLIP.show, _CLIP.write, _CLIP.timeline  # the jobs


def _opened(store: Store, request: ClipRequest, reading: Reading) -> Opened:
    if request.file:
        return read_clip(path_of(store, request.file), reading, request.file)
    return opened_take(*take_footage(store, cast(Take, request.take)), [])


def _reduced(
    applied: Applied, request: ClipRequest, suffix: str, progress: Progress, travel: str = "hips"
) -> Reduction:
    with concerning(request.name):
        return reduce(applied, _keying(request), suffix, request.choices.fps, progress, travel)


def _keying(request: ClipRequest) -> Keying:
    return Keying(**{name: getattr(request.choices, name) for name in _KEYING})


def _curve(reduction: Reduction) -> list[float]:
    """The curve that the page draws.

    Each point has the highest value of the frames it stands for.
    """
    times, is_error = reduction.applied.footage.motion.times, reduction.keying.method == "optimal"
    values = (1000 * reduction.errors.max(axis=1) if is_error else reduction.guide).astype(float)
    places = np.linspace(0, times[-1], min(len(times), CURVE_POINTS))
    curve = np.interp(places, times, values)
    if len(times) > CURVE_POINTS:
        np.maximum.at(curve, np.rint(times / places[1]).astype(int), values)
    return [float(f"{value:.4g}") for value in np.nan_to_num(curve)]
