"""The step that turns hands into goals by a control scheme: `hands` to `goals/raw`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import (
    BASE_POSE,
    CONTROLS,
    HANDS,
    RAW_GOALS,
    RIG,
    SCHEME,
    VIEW,
)
from hand_puppet_nodes.motion.base_pose import BasePose
from hand_puppet_nodes.motion.cues import Action
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.marionette.fingers import warm_up
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.performance.strings.mapper import SchemeMapper
from hand_puppet_nodes.performance.strings.scheme import SchemeSettings
from hand_puppet_nodes.performance.strings.scheme_file import (
    as_setting,
    parse_scheme,
    read_scheme,
    scheme_names,
)
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.device_relay import DeviceRelay
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.step_node import StepNode
from hand_puppet_nodes.settings import Settings, setting

_TURN_CHECK, _STEADY = 0.5, 0.2  # seconds; and radians by which a steady heading changes in those
_NO_LAYERS = (0.0, 1.0)


@dataclass(frozen=True)
class UseScheme(Settings):
    name: str = setting("", "A built-in scheme's name, or the name to give the one in `text`.")
    text: str = setting("", "A whole scheme, written out.")


class PuppetMapperNode(StepNode[SchemeSettings]):
    NAME, DEFAULTS = "puppet_mapper", SchemeSettings()

    def set_up(self) -> None:
        self.settings = replace(self.settings, scheme=as_setting(read_scheme(self.settings.scheme)))
        super().set_up()
        warm_up()
        self._mapper: SchemeMapper | None = None
        self._scheme, self._controls = StatePublisher(self, SCHEME), StatePublisher(self, CONTROLS)
        self._goals, self._devices = self.publisher(RAW_GOALS), DeviceRelay(self, self._hear_device)
        self.subscribe(RIG, self._take_rig)
        self.subscribe(VIEW, self._look)
        self.subscribe(HANDS, self._step)
        self._rig: Rig | None = None
        self._view: View | None = None
        self._base_pose: BasePose | None = None
        # The layers' heading at the last check, and when the view was last worked out.
        self._checked = self._seen = _NO_LAYERS
        self.subscribe(BASE_POSE, lambda base_pose: setattr(self, "_base_pose", base_pose))
        self.every(_TURN_CHECK, self._follow_layers)

    def change(self, values: Mapping[str, object]) -> None:
        """Replaces a scheme's file with its content, so that cues and the project can keep it."""
        if isinstance(given := values.get("scheme"), str):
            values = {**values, "scheme": as_setting(read_scheme(given))}
        super().change(values)

    def apply(self, settings: SchemeSettings) -> None:
        if self._mapper:
            self._mapper.configure(settings)
            self._show_scheme(self._mapper)
        else:
            read_scheme(settings.scheme)  # so that it is refused now

    def act(self, action: Action) -> None:
        if self._mapper and action in ("restart", "recentre"):
            (self._mapper.restart if action == "restart" else self._mapper.recentre)()

    def describe(self, settings: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        # The side, not "camera", so that watching a replay from elsewhere leaves it as it was.
        side = {"view": shown.view} if (shown := self._controls.shown) else {}
        return super().describe(settings | side, chosen)

    def state(self) -> tuple[Level, str]:
        if (controls := self._controls.shown) is None:
            return Level.WARN, "Waiting for the rig"
        if (scheme := self._scheme.shown) and scheme.note:
            return Level.WARN, scheme.note
        return Level.OK, f"Mapping for the {controls.view} view"

    def _take_rig(self, rig: Rig) -> None:
        self._rig = rig
        if self._mapper:
            self._mapper.change_rig(rig)
            self._show_scheme(self._mapper)
        else:
            self._mapper = SchemeMapper(rig, self.prompter.settings)
            self._show_scheme(self._mapper)
            self.announce()

    def _look(self, view: View) -> None:
        self._view, self._seen = view, self._heading()
        if self._mapper:
            self._mapper.look(view, *self._seen)
            if (controls := self._mapper.controls()) != self._controls.shown:
                self._controls.show(controls)
                self.announce()

    def _heading(self) -> tuple[float, float]:
        return self._base_pose.heading(self._rig) if self._base_pose and self._rig else _NO_LAYERS

    def _follow_layers(self) -> None:
        """Works out the view again once the layers have turned the character, and have settled."""
        before, self._checked = self._checked, self._heading()
        if self._view and _alike(before, self._checked) and not _alike(self._seen, self._checked):
            self._look(self._view)

    def _step(self, frame: HandFrame) -> None:
        self.reach(frame.stamp)
        if self._mapper:
            goals = self._mapper.step(frame)
            self.count_frame(goals.stamp)
            self._goals.send(goals)

    def _hear_device(self, frame: HandFrame) -> None:
        if self._mapper:
            self._mapper.hear(frame)

    @command("recentre")
    def _recentre(self) -> str:
        """Makes the puppet step or walk back to the origin."""
        if self._mapper is None:
            raise PuppetError("there is no rig yet")
        self._mapper.recentre()
        self.announce("recentre")
        return "Returning to the mark"

    @command("use_scheme")
    def _use_scheme(self, arguments: UseScheme) -> str:
        """Sets `scheme` to a built-in one by its `name`, or to any other by its `text`."""
        name = scheme = arguments.name
        if arguments.text:
            with concerning(name or "scheme"):
                stem = name.rsplit(".", 1)[0].removesuffix(".scheme")
                scheme = as_setting(parse_scheme(arguments.text, stem))
        elif name not in scheme_names():
            raise PuppetError(f"there is no scheme '{name}'")
        self.set_parameters({"scheme": scheme})
        return f"The scheme is {read_scheme(scheme).name}"

    def _show_scheme(self, mapper: SchemeMapper) -> None:
        self._devices.want(mapper.devices)
        self._controls.show(mapper.controls())
        self._scheme.show(mapper.state())


def _alike(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[1] == other[1] and abs(math.remainder(one[0] - other[0], math.tau)) < _STEADY
