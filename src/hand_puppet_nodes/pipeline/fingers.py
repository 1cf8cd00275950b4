"""Solving hands from a file of markers, and giving them as a table or as hand frames."""

import io
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.marker_world import read_reference, take_to_world
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.fingers.comparison import compare_sets, scores
from hand_puppet_nodes.performance.fingers.markers import ROLES
from hand_puppet_nodes.performance.fingers.reconstruction import Reconstruction
from hand_puppet_nodes.performance.fingers.settings import MarkerReading, Reconstructing
from hand_puppet_nodes.performance.hands.frame import WORLD, HandFrame


@dataclass(frozen=True)
class Files:
    markers: Path
    map: Path
    actor: str = ""
    calibration: Path | None = None


class SolvedTake:
    def __init__(self, files: Files, reading: MarkerReading, settings: Reconstructing) -> None:
        self._take = take = read_markers(files.markers, reading.rate, reading.units)
        self._settings, self._upright = settings, take_to_world(take, reading.up)
        self._maps = read_marker_map(files.map, take.names, files.actor)
        references = read_reference(files.calibration, files.map, files.actor, reading)
        with concerning(files.markers):
            self._hands = [
                Reconstruction((take, hand), references.get(hand.side), settings)
                for hand in self._maps
            ]
        self._solved = [hand.solved(settings.set, settings.solver) for hand in self._hands]

    def table(self) -> bytes:
        """A CSV of where the solved hands put each mapped marker, in the file's own axes."""
        names, columns = ["time"], [self._take.times[:, None]]
        for hand, solved in zip(self._maps, self._solved, strict=True):
            for role in hand.roles:
                names += [f"{hand.side.name.lower()}_{role}_{axis}" for axis in "xyz"]
                columns.append(solved.markers.reshape(-1, len(ROLES), 3)[:, ROLES.index(role)])
        text = io.BytesIO()
        np.savetxt(text, np.hstack(columns), "%.6f", ",", header=",".join(names), comments="")
        return text.getvalue()

    def frames(self) -> list[HandFrame]:
        hands = [solved.hands(self._upright) for solved in self._solved]
        return [
            HandFrame(round(SECOND * frame / self._take.rate), WORLD, tuple(both))
            for frame, *both in zip(count(), *hands)
        ]

    def report(self, compare: bool) -> dict[str, object]:
        take, settings = self._take, self._settings
        report: dict[str, object] = {"frames": len(take.points), "rate": round(take.rate, 3)}
        report |= {"set": settings.set.upper(), "solver": settings.solver, "notes": [*take.notes]}
        for hand, solved in zip(self._hands, self._solved, strict=True):
            own: dict[str, object] = {**scores(hand, settings.set, solved)}
            own |= {"middle_finger_mm": round(1000 * solved.shape.lengths[2].sum(), 1)}
            own |= {"warning": hand.doubt()}
            if compare:
                own["sets"] = compare_sets(hand, settings.solver)
            report[hand.side.name.lower()] = own
        return report
