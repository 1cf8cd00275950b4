"""The open clip, worked on again and again. Each step is done anew only if its inputs changed."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.files import check_output, user_path, write_atomically
from hand_puppet_nodes.formats.character import Character, dressed
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.clips import Opened
from hand_puppet_nodes.formats.contact_file import parse_contacts, read_contacts, write_contacts
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.motion.line_of_action import control_weights
from hand_puppet_nodes.motion.open_clip import ClipResult
from hand_puppet_nodes.pipeline.clips import open_clip, parts_by_name
from hand_puppet_nodes.pipeline.key_picture import key_picture
from hand_puppet_nodes.pipeline.reduction import BLENDER_STRAYS, Reduction, reduce
from hand_puppet_nodes.pipeline.staging import Staged, stage
from hand_puppet_nodes.pipeline.timelines import keyed_timeline
from hand_puppet_nodes.rig.description import rig_of
from hand_puppet_nodes.takes.clip_request import Shown, Wish
from hand_puppet_nodes.takes.clip_verbs import CONTACTS, PICTURE
from hand_puppet_nodes.takes.timeline_record import pack

T = TypeVar("T")

CURVE_POINTS = 2000


class ClipBench:
    def __init__(self) -> None:
        self._steps: dict[str, tuple[Hashable, Any]] = {}
        self._original: Hashable = None  # what the last one that was shown came from

    def show(self, wish: Wish, scratch: Path, progress: Progress) -> Shown:
        choices = wish.choices
        character, opened, staged, contacts = self._staged(wish)
        reduction = _reduced(staged, wish, f".{choices.format}", progress)
        motion, rig = reduction.staged.footage.motion, character.rig
        result = ClipResult(
            wish.source.name,
            rig.id,
            [] if wish.source.take else opened.clips,
            motion.duration,
            reduction.report(),
            _curve(reduction),
            {part: list(spans) for part, spans in staged.spans.items()},
            control_weights(rig.skeleton, rig.roles).round(4).tolist() if rig.is_humanoid else [],
        )
        original = self._steps["staged"][0], choices.format, choices.fps
        motions = {"keyed": reduction.played} | (
            {} if original == self._original else {"original": motion}
        )
        for name, one in motions.items():
            clip_of(character, one).joints.astype(np.float32, copy=False).tofile(scratch / name)
        self._original = original
        return Shown(result, contacts, motion.times)

    def write(self, wish: Wish, output: Path, naming: Naming, progress: Progress) -> str:
        """A few words on what it holds."""
        (character, opened, staged, _), suffix = self._staged(wish), output.suffix.lower()
        check_output(output, [suffix], *character.gltf.pictures, *opened.footage.gltf.pictures)
        if suffix == CONTACTS:
            write_contacts(output, staged.spans)
            return ""
        drawn = suffix == PICTURE
        reduction = _reduced(staged, wish, f".{wish.choices.format}" if drawn else suffix, progress)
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

    def timeline(self, wish: Wish, fps: float, progress: Progress) -> bytes:
        character, _, staged, _ = self._staged(wish)
        with concerning(wish.source.name):
            timeline = keyed_timeline(character, staged, _keying(wish), fps, progress)
        return pack(replace(timeline, begins=wish.source.begins))

    def _staged(self, wish: Wish) -> tuple[Character, Opened, Staged, str]:
        """Nothing is kept unless every step succeeds, so a bad file displaces nothing."""
        source, choices, steps = wish.source, wish.choices, dict(self._steps)

        def step(name: str, inputs: Hashable, make: Callable[[], T]) -> T:
            if name not in steps or steps[name][0] != inputs:
                steps[name] = inputs, make()
            return cast(T, steps[name][1])

        reading = choices.reading()
        reading = replace(reading, clip=str(source.take.id)) if source.take else reading
        character = step("character", wish.rig.id, lambda: dressed(rig_of(wish.rig)))
        opened = step("opened", (source, reading), lambda: open_clip(Path(source.path), reading))
        if choices.contacts_file:
            path = user_path(choices.contacts_file, "contacts file")
            spans = read_contacts(path, parts_by_name(opened))
        else:
            with concerning("contacts"):
                spans = parse_contacts(choices.spans(), parts_by_name(opened))
        contacts = msgspec.json.encode(spans).decode()
        onto = None if source.take and source.take.rig == wish.rig.id else character
        inputs = source, reading, wish.rig.id, contacts, choices.root
        with concerning(source.name):
            staged = step("staged", inputs, lambda: stage(opened, onto, spans, choices.root))
        self._steps = steps
        return character, opened, staged, contacts


_CLIP = ClipBench()
show, write, timeline = _CLIP.show, _CLIP.write, _CLIP.timeline  # the jobs


def _reduced(staged: Staged, wish: Wish, suffix: str, progress: Progress) -> Reduction:
    with concerning(wish.source.name):
        return reduce(staged, _keying(wish), suffix, wish.choices.fps, progress)


def _keying(wish: Wish) -> Keying:
    choices = wish.choices
    return Keying(tolerance=choices.tolerance, method=choices.method, curves=choices.curves)


def _curve(reduction: Reduction) -> list[float]:
    """Where frames outnumber its points, each has the highest of those that it stands for."""
    times, is_error = reduction.staged.footage.motion.times, reduction.keying.method == "optimal"
    values = (1000 * reduction.errors.max(axis=1) if is_error else reduction.guide).astype(float)
    places = np.linspace(0, times[-1], min(len(times), CURVE_POINTS))
    curve = np.interp(places, times, values)
    if len(times) > CURVE_POINTS:
        np.maximum.at(curve, np.rint(times / places[1]).astype(int), values)
    return [float(f"{value:.4g}") for value in np.nan_to_num(curve)]
