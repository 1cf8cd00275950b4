"""The settings of the mapper and of the balance controller. Angles are radians."""

from dataclasses import dataclass

from hand_puppet_nodes.performance.marionette.walking.cycle import SLIDERS
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class MapperSettings(Settings):
    scheme: str = setting(
        "marionette", "How the hands work the character.", among=("marionette", "walk", "arms")
    )
    left_handed: bool = setting(False, "The left hand works the body, and the right hand the arms.")
    view: str = setting(
        "camera",
        "The side that the character is seen from; the front mirrors your hands.",
        among=("camera", "front", "back"),
    )
    fingers: bool = setting(False, "The character's fingers follow the performer's.")
    move_body: bool = setting(True, "The hands work the body; if not, it is left standing.")
    pace: float = setting(
        0.0,
        "The walking speed in the arms scheme: 1 is a brisk walk, and 3.5 a full run.",
        within=(-1, 3.5),
    )
    turn: float = setting(
        0.0,
        "The rate of turning left in the arms scheme, as a fraction of the fastest.",
        within=(-1, 1),
    )
    other_hand: str = setting(
        "arms",
        "In the walk scheme, what the other hand works: the arms, all of the style, or one slider.",
        among=("arms", "style", *SLIDERS),
    )
    body_scale: float = setting(
        2.4, "Leg lengths that the pelvis moves per metre of the hand.", within=(0, 50)
    )
    arm_scale: float = setting(
        9.0, "Arm lengths that a hand moves per metre of the performer's.", within=(0, 50)
    )
    turn_scale: float = setting(
        1.3, "How far the head and trunk turn for each degree that the hand does.", within=(0, 5)
    )
    foot_lift: float = setting(
        0.9, "Leg lengths that a fully extended finger lifts its foot.", within=(0, 1)
    )
    head_roll: float = setting(
        0.26, "Radians of head roll beyond which the trunk tilts.", within=(0, 0.7)
    )
    head_pitch: float = setting(
        0.35, "Radians of head pitch beyond which the trunk bends.", within=(0, 0.9)
    )
    head_yaw: float = setting(
        0.6, "Radians of head yaw beyond which the trunk twists.", within=(0, 1.3)
    )
    trunk_roll: float = setting(0.45, "The trunk's greatest tilt, in radians.", within=(0, 0.7))
    trunk_pitch: float = setting(
        0.95, "The trunk's greatest bow, in radians; it leans back half as far.", within=(0, 1.1)
    )
    trunk_yaw: float = setting(0.7, "The trunk's greatest twist, in radians.", within=(0, 1.0))


@dataclass(frozen=True)
class BalanceSettings(Settings):
    track_time: float = setting(
        0.06, "Seconds by which a controlled part trails its goal.", within=(0.01, 2)
    )
    relax_time: float = setting(
        0.28, "Seconds by which a released part trails its way to rest.", within=(0.01, 5)
    )
    pelvis_speed: float = setting(
        1.6, "The pelvis's top speed, in leg lengths a second.", within=(0.1, 50)
    )
    foot_speed: float = setting(
        2.6, "A foot's top speed, in leg lengths a second.", within=(0.1, 50)
    )
    hand_speed: float = setting(
        5.0, "A hand's top speed, in arm lengths a second.", within=(0.1, 50)
    )
    turn_speed: float = setting(
        5.0, "The top turning speed of the head and trunk, in radians a second.", within=(0.1, 50)
    )
    whole_body: bool = setting(True, "The spine and the hips join in a reach and a crouch.")
    style: str = setting(
        "neutral",
        "The walk's style: neutral, proud, tired, sneaking, cartoon, or a clip to learn from.",
    )
    stride: float = setting(
        0.0, "Makes the style's steps shorter (-1) or longer (1).", within=(-1, 1)
    )
    bounce: float = setting(
        0.0, "Scales the style's rise and fall, from none (-1) to double (1).", within=(-1, 1)
    )
    lean: float = setting(0.0, "Leans the walk back (-1) or forward (1).", within=(-1, 1))
    swing: float = setting(
        0.0, "Scales the style's arm swing, from none (-1) to double (1).", within=(-1, 1)
    )
    stance: float = setting(
        0.0, "Puts the feet nearer together (-1) or farther apart (1).", within=(-1, 1)
    )
    seed: int = setting(
        0, "The random seed for the small differences between steps.", within=(0, 9999)
    )
