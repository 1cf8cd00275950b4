"""The settings of the mapper and of the balance controller. Angles are radians."""

from dataclasses import dataclass

from hand_puppet_nodes.performance.marionette.walking.cycle import SLIDERS
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class MapperSettings(Settings):
    scheme: str = setting(
        "marionette", "How the hands work the character.", among=("marionette", "walk", "arms")
    )
    left_handed: bool = setting(False, "The left hand holds the body and the right the arms.")
    view: str = setting(
        "camera", "Which side the character is watched from.", among=("camera", "front", "back")
    )
    fingers: bool = setting(False, "The character's fingers follow the performer's.")
    move_body: bool = setting(True, "The hands work the body; if not, it is left standing.")
    pace: float = setting(
        0.0,
        "In the arms scheme, how fast it goes: 1 is a brisk walk, and 3.5 a full run.",
        within=(-1, 3.5),
    )
    turn: float = setting(
        0.0, "And the share of its top rate at which it turns to its left.", within=(-1, 1)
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
    turn_scale: float = setting(1.3, "Head and trunk turn per turn of the hand.", within=(0, 5))
    foot_lift: float = setting(
        0.9, "Leg lengths that a fully extended finger lifts its foot.", within=(0, 1)
    )
    head_roll: float = setting(0.26, "Head roll beyond which the trunk tilts.", within=(0, 0.7))
    head_pitch: float = setting(0.35, "Head pitch beyond which the trunk bends.", within=(0, 0.9))
    head_yaw: float = setting(0.6, "Head yaw beyond which the trunk twists.", within=(0, 1.3))
    trunk_roll: float = setting(0.45, "The trunk's greatest tilt.", within=(0, 0.7))
    trunk_pitch: float = setting(0.95, "The trunk's greatest bow; half that back.", within=(0, 1.1))
    trunk_yaw: float = setting(0.7, "The trunk's greatest twist.", within=(0, 1.0))


@dataclass(frozen=True)
class BalanceSettings(Settings):
    track_time: float = setting(
        0.06, "Seconds by which a controlled part trails its goal.", within=(0.01, 2)
    )
    relax_time: float = setting(
        0.28, "Seconds by which a released part trails its way to rest.", within=(0.01, 5)
    )
    pelvis_speed: float = setting(1.6, "Top speed in leg lengths a second.", within=(0.1, 50))
    foot_speed: float = setting(2.6, "Top speed in leg lengths a second.", within=(0.1, 50))
    hand_speed: float = setting(5.0, "Top speed in arm lengths a second.", within=(0.1, 50))
    turn_speed: float = setting(
        5.0, "Top head and trunk speed, radians a second.", within=(0.1, 50)
    )
    whole_body: bool = setting(True, "The spine and the hips join in a reach and a crouch.")
    style: str = setting(
        "neutral",
        "How it walks: neutral, proud, tired, sneaking, cartoon, or a clip to learn from.",
    )
    stride: float = setting(0.0, "Shorter or longer steps than the style's.", within=(-1, 1))
    bounce: float = setting(0.0, "From no rise and fall to twice the style's.", within=(-1, 1))
    lean: float = setting(0.0, "Leaning back or forward.", within=(-1, 1))
    swing: float = setting(0.0, "From still arms to twice the style's swing.", within=(-1, 1))
    stance: float = setting(0.0, "Feet nearer together or farther apart.", within=(-1, 1))
    seed: int = setting(0, "Of the small differences between steps.", within=(0, 9999))
