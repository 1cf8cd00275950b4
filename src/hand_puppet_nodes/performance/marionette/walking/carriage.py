"""The body over its footprints: rolling feet, and a pelvis that sways, bobs and twists."""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, from_rotation_vector, multiply
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, length, smoothstep, sub, vec
from hand_puppet_nodes.ik.limb import EXACT_LEG_REACH
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, highest_pelvis
from hand_puppet_nodes.performance.marionette.tracking import follow
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.cycle import shape
from hand_puppet_nodes.performance.marionette.walking.mark import Place, facing, into, turned
from hand_puppet_nodes.performance.marionette.walking.steps import footprint, own_share

# In a full stride. Leg lengths, and then radians.
_BOB, _SWAY = 0.038, 0.028
_TWIST, _LIST, _LEAN, _COUNTER_TWIST = 0.1, 0.055, 0.06, 0.06
_ARM_SWING, _ARM_AHEAD = 0.33, -0.05
_BANK, _LOOK_AHEAD = 0.06, 0.35  # in the sharpest turn
_RECOVERY = 0.12  # seconds
_SOFTNESS = 0.012  # leg lengths over which a straightening leg begins to hold the pelvis down


@portable
def stride_of(gait: Record) -> float:
    """From -1 to 1, and 0 when it stands: the size of all that swings."""
    return float(gait["vigour"] * gait["mood"]["position"][0])


@portable
def hop_height(gait: Record) -> float:
    return shape(cycle.HOP, gait["hop"])


@portable
def foot_pose(gait: Record, stance: Stance, foot: int) -> tuple[Place, Vec, Quat]:
    """Its footprint, its ankle and its turn, from the mark. It also bends the toes."""
    print_ = into(vec(gait["mark"]["position"]), footprint(gait, foot))
    share, stride, (alive, asked, _) = own_share(gait, foot), stride_of(gait), _mood(gait)
    pitch = shape(cycle.PITCH, share)
    pitch *= stride * gait["strike"] if pitch < 0.0 else max(stride, 0.0) * gait["push"]
    pitch += shape(cycle.PEEL, share) * gait["push"] * (alive - abs(stride))
    hop = max(hop_height(gait), 0.0)
    pitch += (0.6 * gait["push"] - pitch) * 0.8 * shape(cycle.TIPTOE, gait["hop"])

    swing = smoothstep(share, cycle.TOE_OFF, 0.75) * (1.0 - smoothstep(share, 0.82, 1.0))
    clear = stance.leg * shape(cycle.CLEARANCE, share) * min(0.7 + 0.8 * abs(stride), 1.0)
    clear += swing * asked + stance.leg * 1.2 * hop * hop / (hop + 0.1)
    # It turns about its heel, or about its ball as that turns about the tip, which stays still.
    sole, toe_pitch = gait["soles"][foot], gait["toe_share"] * max(pitch, 0.0)
    ahead, rise = _rolled(-gait["heel"], sole, min(pitch, 0.0))
    on_ball = _rolled(gait["ball_ahead"], gait["ball_below"], max(pitch, 0.0))
    on_tip = _rolled(gait["toes"], sole - gait["ball_below"], toe_pitch)
    x, y, _ = turned((ahead + on_ball[0] + on_tip[0], 0.0, 0.0), print_[2])
    rise += on_ball[1] + on_tip[1]
    # In the air, the change of pivot must not show, and the toes straighten.
    rise = math.hypot(max(rise, 0.0), 0.02 * stance.leg * swing) + min(rise, 0.0)
    bend, droop = max(pitch, 0.0) - toe_pitch, 0.3 * clear / max(gait["toes"], 1e-9)
    gait["toe_bends"][foot] = -bend * math.exp(-droop / max(bend, 1e-9))
    ankle = (print_[0] + x, print_[1] + y, sole + clear + rise)
    return print_, ankle, multiply(facing(print_[2]), from_rotation_vector((0.0, pitch, 0.0)))


@portable
def _rolled(ahead: float, below: float, pitch: float) -> tuple[float, float]:
    """How far forward and up a point goes, as it pitches about one that is ahead and below."""
    cosine, sine = math.cos(pitch), math.sin(pitch)
    return ahead * (1.0 - cosine) + below * sine, ahead * sine + below * (cosine - 1.0)


@portable
def trunk_turns(gait: Record, stance: Stance, crouch: float) -> tuple[Vec, Vec, Vec]:
    """What a walk adds to the turn of the pelvis, the chest and the head."""
    share, stride = own_share(gait, 0), stride_of(gait)
    turning = gait["mark"]["velocity"][2] / gait["top_turn"]
    twist, bank = stride * shape(cycle.TWIST, share), -_BANK * turning * stride
    roll = abs(stride) * shape(cycle.LIST, share)
    lean = _LEAN * stride + 1.3 * (crouch - min(hop_height(gait), 0.0))
    slim = min(0.15 * stance.leg / stance.home[0][1], 1.0)  # wide hips go as far with less turn
    return (
        (slim * (_LIST * roll + 0.5 * bank), 0.4 * lean, _TWIST * twist),
        (bank - 0.25 * _LIST * roll, lean, 0.4 * _LOOK_AHEAD * turning - _COUNTER_TWIST * twist),
        (0.5 * bank, 0.3 * lean, _LOOK_AHEAD * turning),
    )


@portable
def sway(gait: Record, stance: Stance, prints: Pair) -> Vec:
    """Towards the foot that bears the weight: the slower the walk, the farther."""
    (alive, _, held), stride, bearing = _mood(gait), abs(stride_of(gait)), 1 - gait["foot"]
    apart = stance.home[0][1]
    reach = (alive - stride) * min(0.5 * apart, 0.1 * stance.leg) + stride * _SWAY * stance.leg
    y = reach * shape(cycle.SWAY, own_share(gait, 0))
    over = clamp(0.85 * prints[bearing][1], -0.25 * stance.leg, 0.25 * stance.leg)
    return (0.6 * held * prints[bearing][0], y + held * (over - y), 0.0)


@portable
def carried_pelvis(
    gait: Record, stance: Stance, pelvis: Vec, hips: Pair, ankles: Pair, dt: float
) -> Vec:
    """It dips as the legs part, and is eased down before either would have to lock."""
    stride = stride_of(gait)
    bob = stride * stride * _BOB * shape(cycle.BOB, own_share(gait, 0))
    x, y, z = add(pelvis, (0.0, 0.0, stance.leg * (hop_height(gait) - bob)))
    wanted = z
    for side in range(2):
        own = ((hips[side], hips[side]), (ankles[side], ankles[side]))
        top = highest_pelvis(stance, (x, y, z), own[0], own[1], EXACT_LEG_REACH)
        near = max(1.0 - abs(top - z) / (_SOFTNESS * stance.leg), 0.0)
        z = min(z, top) - near * near * _SOFTNESS * stance.leg / 4.0
    sag = max(follow(gait["sag"], (0.0, 0.0, wanted - z), _RECOVERY, 1e9, dt)[2], wanted - z)
    gait["sag"]["position"][2] = sag
    return (x, y, wanted - sag)


@portable
def swung(gait: Record, stance: Stance, side: int, wrist: Vec) -> Vec:
    """A wrist, from its shoulder, swung against its own leg as far as it hangs. The elbow bends
    on the way up."""
    free = 1.0 - smoothstep(length(sub(wrist, stance.hanging[side])) / stance.arm, 0.1, 0.6)
    stride, hop = stride_of(gait), hop_height(gait)
    swing = stride * _ARM_SWING * shape(cycle.ARM, own_share(gait, side)) + _ARM_AHEAD * abs(stride)
    angle = free * (swing + 3.0 * hop)
    size = 1.0 + 0.02 * free * abs(stride) - 0.14 * smoothstep(angle, -0.2, 1.0)
    size += 0.14 * smoothstep(0.0, -0.2, 1.0)
    x, z, y = turned((wrist[0], wrist[2], wrist[1]), angle)
    return (size * x, y, size * z)


@portable
def _mood(gait: Record) -> Vec:
    return vec(gait["mood"]["position"])
