"""Choosing keys, by any of the three methods."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys import optimal, ranked, scores
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.keys.settings import check_tolerance, tolerance_setting
from hand_puppet_nodes.motion.line_of_action import boldness, control_weights
from hand_puppet_nodes.motion.motion import FRAME
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.settings import Settings, setting

METHODS = ("optimal", "mutual-information", "line-of-action")


@dataclass(frozen=True)
class Keying(Settings):
    tolerance: float = tolerance_setting()
    count: int = setting(
        0, "So many keys, whatever the error; 0 to hold the tolerance.", within=(0, 1e7)
    )
    method: str = setting("optimal", "How the keys are chosen.", among=METHODS)
    curves: str = setting("linear", "What runs between keys.", among=("linear", "cubic"))
    window: float = setting(
        1.0, "Seconds over which the papers' curves are localised.", within=(0.01, 600)
    )
    levels: int = setting(256, "Levels of mutual information's histograms.", within=(2, 65_536))
    spacing: float = setting(
        0.2, "The least seconds between two peaks that are keys.", within=(0, 600)
    )
    per_part: bool = setting(False, "Each part has keys of its own.")

    def __post_init__(self) -> None:
        check_tolerance(self.tolerance)
        if self.per_part and (self.count or self.method != "optimal"):
            raise PuppetError("keys for each part are chosen by tolerance, with the optimal method")
        if self.count == 1:
            raise PuppetError("parameter 'count' must be at least 2, for the first and last frames")


@dataclass(frozen=True, eq=False)
class Extracted:
    curves: Curves
    guide: Floats  # the curve that chose them, on each frame


def extract(
    fitter: Fitter,
    allowed: Indices,
    roles: Roles,
    contacts: Mapping[str, Flags],
    keying: Keying,
    progress: Progress,
) -> Extracted:
    """Chooses keys among the `allowed` frames, which include the first and the last."""
    motion, tolerance, count = fitter.motion, keying.tolerance / 1000, keying.count
    places, times = motion.world[:, motion.kinds != FRAME, :3], motion.times
    if keying.method == "optimal":
        guide = scores.salience(places, times, contacts.values())
        favour = favoured(guide, times, allowed)
        if count:
            keys, tolerance = optimal.best(fitter, allowed, favour, count, progress)
        else:
            keys = optimal.fewest(fitter, allowed, favour, tolerance, progress)
        return Extracted(fitter.curves(keys, tolerance), guide)

    if keying.method == "mutual-information":
        # Levels are of steps in even times, whatever frames have been added between them.
        even = (
            motion.at(np.linspace(0, motion.duration, len(allowed)))
            if not motion.is_even
            else motion
        )
        information = scores.mutual_information(
            even.world[:, even.kinds != FRAME, :3], keying.levels
        )
        guide = np.interp(
            times, even.times, scores.localised(information, keying.window * even.rate)
        )
    elif roles:
        weights = control_weights(skeleton_in(motion, motion.poses[0]), roles)
        guide = boldness(motion.world[..., :3], weights, motion.rate, keying.window)
    else:
        raise PuppetError("a line of action needs a humanoid; choose another method")
    sign = -1 if keying.method == "mutual-information" else 1
    peaks = ranked.peaks_in_order(sign * guide, allowed, times, keying.spacing)
    if count:
        keys = ranked.by_count(fitter, allowed, peaks, count)
    else:
        keys = ranked.by_tolerance(fitter, allowed, peaks, tolerance)
    return Extracted(fitter.curves(keys, tolerance), guide)


def favoured(guide: Floats, times: Floats, allowed: Indices) -> Floats:
    """Moves each frame's salience to the nearest frame that may have a key."""
    nearest = np.interp(times, times[allowed], np.arange(len(allowed))).round().astype(int)
    favour = np.zeros(len(times))
    np.maximum.at(favour, allowed[nearest], guide)
    return favour
