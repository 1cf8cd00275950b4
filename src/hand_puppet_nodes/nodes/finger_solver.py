"""The node that fits hands to optical markers: `markers` to `hands/raw`."""

import threading
from dataclasses import dataclass
from functools import partial

import numpy as np

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError, plainly
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.marker_world import read_reference
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import MARKER_NAMES, MARKERS, RAW_HANDS
from hand_puppet_nodes.performance.fingers.calibration import Calibration
from hand_puppet_nodes.performance.fingers.marked_hand import MarkedHand
from hand_puppet_nodes.performance.fingers.markers import HandMap, MarkerFrame, MarkerNames
from hand_puppet_nodes.performance.fingers.settings import MarkerReading, Solving
from hand_puppet_nodes.performance.fingers.solver import FingerSolver
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import setting

_MOST_FRAMES = 20_000  # heard for a calibration

_Hands = list[tuple[HandMap, Calibration]]


@dataclass(frozen=True)
class SolverSettings(Solving):
    map: str = setting("", "The marker map: a YAML file of `role: marker name`.", fixed=True)
    actor: str = setting(
        "", "The performer whose markers to use, if the names occur more than once.", fixed=True
    )
    calibration: str = setting(
        "",
        "A range-of-motion take to calibrate on. Empty uses the first markers received.",
        fixed=True,
    )
    rate: float = setting(
        0.0,
        "The calibration take's frame rate, if its file has none.",
        within=(0, 10_000),
        fixed=True,
    )
    units: str = setting(
        "auto",
        "The calibration take's unit of length.",
        among=MarkerReading.rules()["units"].among,
        fixed=True,
    )
    calibration_time: float = setting(
        5.0, "The seconds of live markers to calibrate on.", within=(0.1, 120)
    )


class FingerSolverNode(PuppetNode[SolverSettings]):
    NAME, DEFAULTS = "finger_solver", SolverSettings()

    def set_up(self) -> None:
        settings, self._map = self.settings, user_path(self.settings.map, "map")
        path = user_path(settings.calibration, "calibration") if settings.calibration else None
        reading = MarkerReading(settings.rate, settings.units)
        references = read_reference(path, self._map, settings.actor, reading)
        self._references = {s: MarkedHand.of(t.points, hand) for s, (t, hand) in references.items()}
        self._names: tuple[str, ...] = ()
        self._maps: list[HandMap] = []
        self._hands: _Hands = []
        self._solver: FingerSolver | None = None
        self._heard: list[MarkerFrame] | None = None
        self._state, self._publisher = (
            (Level.WARN, "Waiting for markers"),
            self.publisher(RAW_HANDS),
        )
        self.subscribe(MARKER_NAMES, self._take_names)
        self.subscribe(MARKERS, self._step)

    def apply(self, settings: SolverSettings) -> None:
        if self._solver:
            self._solver = FingerSolver(len(self._names), self._hands, settings)

    def state(self) -> tuple[Level, str]:
        return self._state

    def _take_names(self, names: MarkerNames) -> None:
        if names.names == self._names:
            return
        self._names, self._maps, self._solver, self._heard = names.names, [], None, None
        try:
            self._maps = read_marker_map(self._map, self._names, self.settings.actor)
        except PuppetError as error:
            self._fail(str(error))
            return
        if self._references:
            self._calibrate([])
        else:
            self._listen_anew()

    @command("calibrate")
    def _listen_anew(self) -> str:
        """Calibrates on the next `calibration_time` seconds of markers."""
        if not self._maps:
            raise PuppetError(self._state[1])
        seconds = self.settings.calibration_time
        advice = f"Calibrating for {seconds:g} s: bend and spread each finger"
        self._heard, self._state = [], (Level.WARN, advice)
        return advice

    def _step(self, frame: MarkerFrame) -> None:
        if (heard := self._heard) is not None:
            heard.append(frame)
            elapsed = abs(frame.stamp - heard[0].stamp) / SECOND
            if elapsed >= self.settings.calibration_time or len(heard) >= _MOST_FRAMES:
                self._calibrate(heard)
        if self._solver:
            self._publisher.send(self._solver.step(frame))
            self.count_frame(frame.stamp)

    def _calibrate(self, frames: list[MarkerFrame]) -> None:
        """Fits the hands on a thread, since the first fit also compiles kernels."""
        maps, count, self._heard = self._maps, len(self._names), None
        self._state = Level.WARN, "Fitting the hand"

        def work() -> None:
            points = np.array([frame.all(count) for frame in frames])
            try:
                with plainly():
                    marked = [
                        MarkedHand.of(points, hand) if frames else self._references[hand.side]
                        for hand in maps
                    ]
                    hands = [*zip(maps, (one.calibrated() for one in marked), strict=True)]
                    FingerSolver(count, hands, self.settings).warm_up()
                self.post(partial(self._use, maps, hands))
            except PuppetError as error:
                problem = f"{error}; call finger_solver/calibrate to try again"
                self.post(partial(self._fail, problem))

        threading.Thread(target=work, daemon=True).start()

    def _use(self, maps: list[HandMap], hands: _Hands) -> None:
        if maps is self._maps:
            self._hands, self._solver = hands, FingerSolver(len(self._names), hands, self.settings)
            self._state = Level.OK, "Solving fingers"

    def _fail(self, problem: str) -> None:
        self._state = Level.ERROR, problem
        self.log(problem, Level.ERROR)
