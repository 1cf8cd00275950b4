"""Putting a matched figure on the floor: its hips go where its contacts need them."""

from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import units
from hand_puppet_nodes.geometry.signals import bridged, envelope, smoothed
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.contacts import Contacts, supports
from hand_puppet_nodes.motion.retargeting.clearance import clear_arms
from hand_puppet_nodes.motion.retargeting.feet import rolling, settle_foot
from hand_puppet_nodes.motion.retargeting.figure import Figure
from hand_puppet_nodes.motion.retargeting.limbs import MatchedLimb
from hand_puppet_nodes.motion.retargeting.matching import match
from hand_puppet_nodes.motion.retargeting.travel import GroundContact, travel
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES
from hand_puppet_nodes.rig.skin import Skin

_FADE, _EASE = 0.15, 0.12  # seconds: for a limb to return to its angles, and to get out of the way
_STEP_OVER = 0.01  # leg lengths by which a swinging foot clears the floor, if the actor's does
# How much each contact counts in placing the hips. A hand can reach; a knee cannot.
_WEIGHTS = {"Foot": 1.0, "Hand": 0.2, "LowerLeg": 3.0, "LowerArm": 0.2, "hips": 3.0, "head": 0.2}
_ALOFT, _DEEPEST_DROP = 0.04, 0.2  # leg lengths
_ROUNDS = 3  # of lifting and reaching, each of which disturbs the other a little
_MARGIN = 2e-5  # metres above the floor, which rounding must not cross


def retarget(actor: MocapActor, contacts: Contacts, rig: Rig, skin: Skin) -> Figure:
    figure = Figure(rig, skin, len(actor.motion.times))
    match(actor, figure)
    clear_arms(actor, figure, skin)
    for side in SIDES:
        settle_foot(actor, figure, contacts, side)
    _Grounding(actor, figure, contacts).settle()
    return figure


class _Grounding:
    def __init__(self, actor: MocapActor, figure: Figure, contacts: Contacts) -> None:
        self._actor, self._figure, self._contacts = actor, figure, contacts
        self._rate, self._scale = actor.motion.rate, figure.rig.leg_length / actor.leg
        self._limbs = {
            side + parts[-1]: MatchedLimb(figure, [side + part for part in parts])
            for side in SIDES
            for parts in (LEG, ARM)
        }

    def settle(self) -> None:
        figure, ease = self._figure, _EASE * self._rate
        self._follow_actor()
        holds = {part: self._hold(part) for part in self._contacts if not part.endswith("Toes")}
        holds = {part: hold for part, hold in holds.items() if hold.flags.any()}
        offset, left_over = travel([*holds.values()], len(figure.hips), self._rate)
        figure.hips += offset
        plants: dict[str, Floats] = {}
        for part, rest in zip(holds, left_over, strict=True):
            if part in self._limbs:
                plants[part] = figure.at(self._limbs[part].end)
                plants[part][holds[part].flags] += rest
        legs = {part: spots for part, spots in plants.items() if self._limbs[part].is_leg}
        drops = [self._overreach(part, spots) for part, spots in legs.items()]
        figure.hips[:, 2] -= envelope(np.max([np.zeros(len(figure.hips)), *drops], axis=0), ease)

        # Hands and feet get out of the floor's way. For anything else, the whole body must.
        loose = {joint for limb in self._limbs.values() for joint in limb.extremity}
        trunk = [joint for joint in figure.joints if joint not in loose]
        for _ in range(_ROUNDS):
            sunk = _MARGIN - figure.lowest(trunk, _MARGIN)
            figure.hips[:, 2] += envelope(1.05 * sunk, ease)
            for part, spots in legs.items():
                self._draw_near(part, spots)
            for part in self._limbs:
                self._place_end(part, plants.get(part))
        figure.hips[:, 2] += _MARGIN - figure.lowest(figure.joints, _MARGIN)

    def _follow_actor(self) -> None:
        """Puts the hips on the actor's path, to scale, and as far off the ground."""
        figure, actor = self._figure, self._actor
        figure.move_pelvis_to(self._scale * actor.pelvis)
        arms = {j for top in figure.rig.pair("UpperArm") for j in figure.rig.skeleton.subtree(top)}
        on_hands = self._contacts["leftHand"] | self._contacts["rightHand"]
        lowest = figure.lowest([joint for joint in figure.joints if joint not in arms])
        if on_hands.any():
            lowest = np.where(on_hands, figure.lowest([*arms], lowest), lowest)
        gap = self._scale * np.maximum(actor.lowest, 0) - lowest
        # In the air it is the hips that must keep their arc, whatever the feet do.
        raised = [supports(actor, side, self._resting(side + "Foot")) > 0 for side in SIDES]
        grounded = actor.lowest < actor.lowest.min().clip(0) + _ALOFT * actor.leg
        low = np.flatnonzero(np.any([grounded, *raised], axis=0))
        figure.hips[:, 2] += smoothed(
            np.interp(np.arange(len(gap)), low, gap[low]), 0.05 * self._rate
        )

    def _resting(self, part: str) -> Flags:
        return self._contacts[part] | self._contacts[part.replace("Foot", "Toes")]

    def _hold(self, part: str) -> GroundContact:
        figure, roles = self._figure, self._figure.rig.roles
        kind = part.removeprefix("left").removeprefix("right")
        joint, flags = roles[part], self._resting(part)
        errors = -figure.at(joint)
        if flags.any():
            near = self._limbs[part].extremity if part in self._limbs else [joint]
            errors[:, 2] = np.nan_to_num(-figure.lowest(near), neginf=0.0)
        if kind == "Foot":
            side = part.removesuffix(kind)
            errors[:, :2] += rolling(figure, self._contacts, side)
            errors[:, 2] += self._scale * supports(self._actor, side, flags)
        return GroundContact(flags, errors, _WEIGHTS[kind])

    def _overreach(self, part: str, spots: Floats) -> Floats:
        """How far the hips must come down for a leg to reach its planted foot."""
        limb = self._limbs[part]
        x, y, z = (self._figure.at(limb.top) - spots).T
        highest = np.sqrt(np.maximum(limb.easy(_FADE * self._rate) ** 2 - x * x - y * y, 0))
        drop = np.clip(z - highest, 0, _DEEPEST_DROP * self._figure.rig.leg_length)
        return cast(Floats, drop * self._resting(part))

    def _draw_near(self, part: str, spots: Floats) -> None:
        """Moves the hips along the floor towards a planted foot that the leg cannot reach."""
        limb = self._limbs[part]
        toward = (spots - self._figure.at(limb.top))[:, :2]
        beyond = np.linalg.norm(toward, axis=1) - 0.99 * limb.longest
        excess = np.maximum(beyond, 0) * self._resting(part)
        self._figure.hips[:, :2] += units(toward) * envelope(excess, _EASE * self._rate)[:, None]

    def _place_end(self, part: str, plants: Floats | None) -> None:
        figure, limb, resting = self._figure, self._limbs[part], self._resting(part)
        matched, fade = figure.at(limb.top) + limb.span, _FADE * self._rate
        offsets: Floats = np.zeros_like(matched)
        if plants is not None:
            if limb.is_leg:  # a foot that cannot reach the floor hangs, and does not slide
                plants = np.column_stack([plants[:, :2], limb.above(plants)])
            offsets = bridged(plants - matched, resting, fade)
        free = 1 - np.minimum(bridged(np.ones((len(resting), 1)), resting, fade / 2)[:, 0], 1)
        rise = matched[:, 2] + offsets[:, 2] - figure.at(limb.end)[:, 2]
        clear = _STEP_OVER * figure.rig.leg_length
        bottom = rise + figure.lowest(limb.extremity, clear + 2 * _MARGIN - rise)
        wanted = np.zeros(len(resting))
        if limb.is_leg:
            theirs = self._actor.sole(part.removesuffix("Foot"))
            wanted = np.clip(self._scale * theirs, 0, clear)
        lift = free * envelope(np.maximum(free * wanted - bottom, 0), _EASE * self._rate / 2)
        offsets[:, 2] += np.maximum(lift, 2 * _MARGIN - bottom)
        limb.reach(offsets)
