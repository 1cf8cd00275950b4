"""The steadiest stride of a walk or a run, from one contact of a foot to its next."""

import numpy as np

from hand_puppet_nodes.motion.footsteps import landings
from hand_puppet_nodes.motion.joins.body import JoinMotion, as_complex
from hand_puppet_nodes.motion.joins.cuts import features_of
from hand_puppet_nodes.motion.joins.settings import SHORTEST_PART

_LEAST_STRIDE = 0.3  # leg lengths
_LONGEST = 4.0  # seconds
_DOUBT = 0.06  # of a stride, by which the moment of a contact may be out
_UNLIKE = 1.0  # ends that differ by this fraction of what happens between them are no stride


def best_stride(body: JoinMotion, leg: int, shortest: float) -> tuple[int, int] | None:
    """The first and last frames of the best stride, or None if there is no stride.

    The best has similar ends, goes at the usual pace, and hardly turns. It is several strides long
    if one would last less than `shortest` seconds.
    """
    starts, features = np.array(landings(body, leg), int), features_of(body, body)
    hips, found = as_complex(body.motion.world[:, body.hips]), []
    for number, first in enumerate(starts.tolist()):
        later = starts[number + 1 :]
        if not len(later := later[later - first >= max(shortest, SHORTEST_PART) * body.rate]):
            break
        reach = round(_DOUBT * (starts[number + 1] - first))
        lasts = np.arange(later[0] - reach, min(later[0] + reach, body.last) + 1)
        lasts = lasts[lasts - first >= shortest * body.rate]
        gaps = np.linalg.norm(features[lasts] - features[first], axis=1)
        last, spread = int(lasts[gaps.argmin()]), features[first : later[0]].std(axis=0)
        way, seconds = abs(hips[last] - hips[first]), (last - first) / body.rate
        unlike = gaps.min() / max(float(np.linalg.norm(spread)), 1e-9)
        if way > _LEAST_STRIDE * body.size and seconds < shortest + _LONGEST and unlike < _UNLIKE:
            yaw = abs(body.heading(last, body, first, body.hips))
            found.append((first, last, unlike + yaw, way / seconds, seconds))
    if not found:
        return None
    table = np.array(found)
    unusual = abs(np.log(table[:, 3:] / np.median(table[:, 3:], axis=0))).sum(axis=1)
    return found[int(np.argmin(table[:, 2] + 2 * unusual))][:2]
