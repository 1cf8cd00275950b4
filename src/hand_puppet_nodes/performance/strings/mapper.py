"""The step from identified hands to goals, for any scheme on any character."""

from dataclasses import replace

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.clock import StampClock
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.held import DEVICES
from hand_puppet_nodes.performance.marionette.mapper import Controls, PuppetMapper, View
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.performance.marionette.steering import Reins, Route
from hand_puppet_nodes.performance.marionette.tracking import LONGEST_STEP
from hand_puppet_nodes.performance.strings.gaits import can_walk, creature_paces
from hand_puppet_nodes.performance.strings.holds import Holds, TiedHand
from hand_puppet_nodes.performance.strings.rigging import Rigging, find_joint
from hand_puppet_nodes.performance.strings.scheme import BUILT_IN, Scheme, SchemeState, Tie
from hand_puppet_nodes.performance.strings.scheme_file import as_text, read_scheme, scheme_names
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.rig import Rig

_EXCHANGED = {"left": "right", "right": "left"}


class SchemeMapper:
    """Applies a scheme's ties, over a `PuppetMapper` that runs a humanoid's built-in scheme."""

    _reins: Reins | None = None  # with `_route`, for a creature that walks

    def __init__(self, rig: Rig, settings: MapperSettings) -> None:
        self._rig, self._settings, self._asked = rig, settings, read_scheme(settings.scheme)
        self._asked_of_rig = rig.id
        self._choose()
        self._base = PuppetMapper(_humanoid(rig), self._base_settings())
        self.restart()

    @property
    def devices(self) -> set[str]:
        """The devices that the scheme uses, whose frames must be passed to `hear`."""
        return {name for name in DEVICES if self._holder(name) in self._holders}

    def configure(self, settings: MapperSettings) -> None:
        if settings.scheme != self._settings.scheme:
            self._asked, self._asked_of_rig = read_scheme(settings.scheme), self._rig.id
        if self._rigging.idle:
            self._holds, self._clock = Holds(), StampClock()
        self._settings, walked = settings, self.scheme.base == "walk"
        self._choose()
        if walked != (self.scheme.base == "walk") and not self._rig.is_humanoid:
            self._holds.held.clear()  # the hands' places become their origins
        self._rigging.tie(self.scheme.ties)
        self._base.configure(self._base_settings())

    def change_rig(self, rig: Rig) -> None:
        self._rig, self._rigging, self._route = rig, Rigging(rig), _creature_route(rig)
        self._choose()
        self._rigging.tie(self.scheme.ties)
        self._base.change_rig(_humanoid(rig))
        self._base.configure(self._base_settings())

    def look(self, view: View, heading: float = 0.0, own_weight: float = 1.0) -> None:
        self._base.look(view, heading + own_weight * self._route.place[2], own_weight)

    def hear(self, frame: HandFrame) -> None:
        self._holds.hear(frame)

    def recentre(self) -> None:
        self._base.recentre()
        self._holds.held.clear()
        self._rigging.paws.go_home()
        self._route.homing = self._route.place != ZERO

    def restart(self) -> None:
        self._base.restart()
        self._clock, self._holds, self._rigging = StampClock(), Holds(), Rigging(self._rig)
        self._route = _creature_route(self._rig)
        self._rigging.tie(self.scheme.ties)

    def controls(self) -> Controls:
        name, moves = self.scheme.base or self.scheme.name, self._settings.move_body
        return msgspec.structs.replace(self._base.controls(), scheme=name, move_body=moves)

    def state(self) -> SchemeState:
        rig, scheme = self._rig, self.scheme
        joints = [find_joint(rig, tie.joint) for tie in scheme.ties]
        choices = {name: name not in BUILT_IN or _suits(name, rig) for name in scheme_names()}
        return SchemeState(scheme, as_text(scheme), joints, choices, self.note(), rig.id)

    def note(self) -> str:
        """A message about what the chosen scheme cannot do on this character, or "".

        A built-in scheme that was chosen for another character is replaced without a message.
        """
        stands = bool(self._asked.ties) or self._asked_of_rig == self._rig.id
        try:
            self.require_fit(chosen=stands and self._asked != read_scheme(""))
        except PuppetError as error:
            return str(error)
        return f"{self._rig.name} is {self._rig.problem}" if self._rig.nearly_humanoid else ""

    def require_fit(self, chosen: bool) -> None:
        """Raises PuppetError if the character lacks a joint that a tie needs.

        It also does so for a built-in scheme that does not suit the character, if that was
        `chosen`.
        """
        rig, asked = self._rig, self._asked
        if chosen and asked.base and not _suits(asked.base, rig):
            rig.require_humanoid(f"the scheme {asked.base}")
        needed = dict.fromkeys(tie.joint for tie in asked.ties if not tie.optional)
        if missing := [name for name in needed if find_joint(rig, name) < 0]:
            names = listing([*rig.parts, *rig.skeleton.names], 40)
            raise PuppetError(f"{asked.name}: {rig.name} has no '{missing[0]}'; there are {names}")

    def step(self, frame: HandFrame) -> Goals:
        if self._rigging.idle and self._rig.is_humanoid:
            return self._base.step(frame)
        if self._clock.restarts_at(frame.stamp):
            self.restart()
        dt = self._clock.advance(frame.stamp)
        self._holds.step(frame, self._base.controls().view == "front", dt)
        held = self._holds.held if self._settings.move_body or not self._rig.is_humanoid else {}
        holds = {self._holder(name): hold for name, hold in held.items()}
        steps = not self.scheme.base
        pulls = self._rigging.step(holds, steps, dt)
        if not self._rig.is_humanoid:
            return Goals.of(frame.stamp, self._rig.id, pulls + self._steer(holds.get("right"), dt))
        goals = Goals.of(frame.stamp, self._rig.id, pulls)
        return replace(goals, table=np.concatenate([self._base.step(frame).table, goals.table]))

    def _steer(self, hold: TiedHand | None, dt: float) -> list[Goal]:
        walks, dt = self.scheme.base == "walk", min(dt, LONGEST_STEP)
        if walks and hold:
            if self._reins is None or self._reins.grip is not hold.grip:
                self._reins = Reins(hold.grip)
            self._reins.steer(self._route, dt)
        else:
            self._route.step(0.0, 0.0, dt)
        return self._route.goals(walks)

    def _choose(self) -> None:
        asked, rig = self._asked, self._rig
        if rig.is_humanoid or not asked.base:
            self.scheme = asked
        elif _suits(asked.base, rig):
            self.scheme = msgspec.structs.replace(asked, ties=asked.ties or _walking_ties())
        elif asked.ties:
            self.scheme = Scheme(1, asked.name, "", asked.ties)
        else:
            self.scheme = read_scheme("quadruped" if len(rig.build.legs) >= 4 else "sock")
        self._holders = {tie.holder for tie in self.scheme.ties}

    def _holder(self, name: str) -> str:
        """The scheme's name for a hand or a device, with sides exchanged for a left-hander."""
        side, space, device = name.partition(" ")
        return _EXCHANGED.get(side, side) + space + device if self._settings.left_handed else name

    def _base_settings(self) -> MapperSettings:
        base, settings = self.scheme.base, self._settings
        return replace(
            settings, scheme=base or BUILT_IN[0], move_body=settings.move_body and bool(base)
        )


def _suits(base: str, rig: Rig) -> bool:
    return can_walk(rig) if base == "walk" else rig.is_humanoid


def _creature_route(rig: Rig) -> Route:
    return Route(creature_paces(rig), jumps=False)


def _walking_ties() -> tuple[Tie, ...]:
    """The quadruped scheme's ties that do not clash with steering, and one for crouching."""
    free = (
        tie
        for tie in read_scheme("quadruped").ties
        if tie.joint in ("head", "tail", "jaw")
        and not (tie.holder == "right" and tie.input in ("left", "roll"))
    )
    return (*free, Tie("right palm", "up", "hips", "up", 1.1, (-25.0, 0.0), lag=0.14))


def _humanoid(rig: Rig) -> Rig:
    """The rig for `PuppetMapper`. A creature gets a stand-in, which only follows the view."""
    return rig if rig.is_humanoid else bare_mannequin()
