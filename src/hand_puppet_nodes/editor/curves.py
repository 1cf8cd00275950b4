"""Reading a strip's curves as they play in the shot, for the curve editor."""

from collections.abc import Mapping
from typing import cast
from weakref import WeakKeyDictionary, proxy

import numpy as np

from hand_puppet_nodes.editor.posing import StripSpace, Target
from hand_puppet_nodes.editor.stage import Stage
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.posing.curve_reader import CurveReader
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.shot.model import Actor, frame_rate
from hand_puppet_nodes.shot.sources import KeySampler, Need, Samples
from hand_puppet_nodes.shot.transform import Transform


class _Take:
    """Presents a take's or a clip's samples to a `CurveReader`, with seconds as its frames."""

    def __init__(self, samples: Samples) -> None:
        self._samples: Samples = proxy(samples)

    def local_pose(self, frame: float) -> Floats:
        return self._samples.local_pose(frame)

    def values(self, frame: float) -> Mapping[str, float]:
        return self._samples.values(frame)

    def row(self, row: int, frames: Floats) -> Floats:
        times = self._samples.times
        places = np.searchsorted(times, frames).clip(max=len(times) - 1)
        return np.asarray(self._samples.local_poses[places, row], float)


_TAKES = WeakKeyDictionary[Samples, _Take]()  # so that curves cached for a source are found again


def strip_curves(stage: Stage, wanted: str, actor: str) -> tuple[Target, CurveReader, float]:
    """A strip, including any preview, with a reader of its curves and their frames a second."""
    stage.follow()
    applied = {s.id: Target(a, t, s) for a in stage.shot.actors for t in a.tracks for s in t.strips}
    number = int(wanted) if wanted.isdecimal() else 0
    target = applied.get(number) or Target(*stage.selector.strip(wanted, actor))
    evaluator, need = stage.evaluator, Need.of(*target[:3])
    if not (evaluator and number in applied and need in stage.loader.assets.sources):
        shot = stage.shot if number in applied else stage.selector.dragged
        evaluator = stage.evaluator_of(shot, target.actor.id)
    if target.actor.id not in evaluator.rigs:
        raise PuppetError(f"{target.actor.name} is still being read; try again in a moment")
    source, body = stage.loader.assets.sources[need], evaluator.rigs[target.actor.id].body
    rate = float(frame_rate(source.timeline.fps)) if isinstance(source, KeySampler) else 1.0
    seen = StripSpace(evaluator, target, rate), _placement(target.actor)
    if isinstance(source, KeySampler):
        frames = np.arange(source.timeline.length + 1.0)
        return target, CurveReader(body, source.player, frames, *seen), rate
    take = _TAKES.setdefault(source, _Take(source))
    return target, CurveReader(body, take, source.times, *seen), rate


def edited_curves(stage: Stage, editor: KeyEditor) -> CurveReader:
    """A reader of the curves of the keys that are being edited."""
    frames, actor = np.arange(editor.timeline.length + 1.0), cast(Actor, stage.selector.selected)
    return CurveReader(editor.body, editor.player, frames, editor.space, _placement(actor))


def _placement(actor: Actor) -> Floats:
    position, rotation = Transform.of(actor.placement)
    return np.column_stack([Rotation.from_quat(rotation).as_matrix(), position])
