"""Recipes by which a standard channel drives a face that has no shape of that name."""

from collections.abc import Collection

from hand_puppet_nodes.face.channels import (
    GAZE_PITCH,
    GAZE_YAW,
    LOOKS,
    WIDEST_GAZE,
    both,
)

JAW = "jawBone"  # the shape that turns the jaw bone

Gains = dict[str, float]


def _mix(**gains: float) -> Gains:
    """Gains by shape. A name that ends in an underscore stands for its Left and Right."""
    return {
        shape: gain
        for name, gain in gains.items()
        for shape in (both(name[:-1]) if name.endswith("_") else (name,))
    }


def _opening(amount: float, **others: float) -> list[Gains]:
    """Recipes for a mouth shape: `others` if given, and then ways of just opening the mouth."""
    plain = [{name: amount} for name in ("aa", "mouthOpen", JAW)]
    return [_mix(**others), *plain] if others else plain


# The first recipe is used whose first shape the face has. A negative gain holds a shape back.
_RECIPES: dict[str, list[Gains]] = {
    "aa": _opening(0.9, jawOpen=0.6, mouthLowerDown_=0.3),
    "ih": _opening(0.3, jawOpen=0.15, mouthStretch_=0.35, mouthLowerDown_=0.3, mouthSmile_=0.15),
    "ee": _opening(0.5, jawOpen=0.3, mouthStretch_=0.45, mouthLowerDown_=0.3, mouthUpperUp_=0.15),
    "oh": _opening(0.6, jawOpen=0.4, mouthFunnel=0.65),
    "ou": _opening(0.25, jawOpen=0.12, mouthPucker=0.8, mouthFunnel=0.3),
    "pp": [
        _mix(mouthPressLeft=0.5, mouthPressRight=0.5, mouthRollLower=0.2),
        _mix(Fcl_MTH_Close=1),
    ],
    "ff": [
        _mix(mouthRollLower=0.6, mouthUpperUp_=0.3, jawOpen=0.06),
        _mix(ih=0.2),
        *_opening(0.08),
    ],
    "th": [_mix(jawOpen=0.2, tongueOut=0.25), _mix(ee=0.4), *_opening(0.25)],
    "dd": [_mix(jawOpen=0.15, mouthLowerDown_=0.25), _mix(ih=0.5, aa=0.1), *_opening(0.25)],
    "kk": [_mix(jawOpen=0.22, mouthStretch_=0.2), _mix(ee=0.35, aa=0.15), *_opening(0.3)],
    "ch": [_mix(jawOpen=0.08, mouthFunnel=0.55), _mix(ou=0.45, ih=0.35), *_opening(0.2)],
    "ss": [
        _mix(jawOpen=0.05, mouthStretch_=0.3, mouthLowerDown_=0.3),
        _mix(ih=0.6),
        *_opening(0.12),
    ],
    "nn": [_mix(jawOpen=0.12, mouthLowerDown_=0.15), _mix(ih=0.35, aa=0.1), *_opening(0.22)],
    "rr": [_mix(jawOpen=0.12, mouthFunnel=0.35), _mix(ou=0.45, oh=0.15), *_opening(0.22)],
    "happy": [_mix(mouthSmile_=0.9, cheekSquint_=0.5, eyeSquint_=0.3), _mix(mouthSmile=1)],
    "angry": [_mix(browDown_=1, noseSneer_=0.4, mouthFrown_=0.6, eyeSquint_=0.4)],
    "sad": [_mix(mouthFrown_=0.9, browInnerUp=1, mouthShrugLower=0.3)],
    "relaxed": [_mix(mouthSmile_=0.4, eyeBlink_=0.35), _mix(mouthSmile=0.5)],
    "surprised": [_mix(browOuterUp_=1, browInnerUp=0.9, eyeWide_=1, jawOpen=0.4, mouthFunnel=0.4)],
    "blink": [_mix(eyeBlink_=1), _mix(blink_=1)],
    "jawOpen": _opening(1.3),
    "mouthClose": [_mix(jawOpen=-1), *_opening(-1.3)],
    "mouthFunnel": [_mix(oh=1, aa=-0.6)],
    "mouthPucker": [_mix(ou=1, aa=-0.4)],
    "browInnerUp": [_mix(Fcl_BRW_Surprised=0.7), _mix(surprised=0.3)],
    "lookUp": [_mix(eyeLookUp_=1)],
    "lookDown": [_mix(eyeLookDown_=1)],
    "lookLeft": [_mix(eyeLookOutLeft=1, eyeLookInRight=1)],
    "lookRight": [_mix(eyeLookInLeft=1, eyeLookOutRight=1)],
}
for _side, _other in (("Left", "Right"), ("Right", "Left")):
    _RECIPES |= {
        f"blink{_side}": [{f"eyeBlink{_side}": 1}, _mix(blink=0.5)],
        f"eyeBlink{_side}": [{f"blink{_side}": 1}, _mix(blink=0.5)],
        f"eyeWide{_side}": [_mix(Fcl_EYE_Surprised=0.4)],
        f"browDown{_side}": [_mix(Fcl_BRW_Angry=0.5), _mix(angry=0.3)],
        f"browOuterUp{_side}": [_mix(Fcl_BRW_Surprised=0.2), _mix(surprised=0.1)],
        f"mouthSmile{_side}": [_mix(mouthSmile=0.5), _mix(Fcl_MTH_Fun=0.5), _mix(happy=0.35)],
        f"mouthFrown{_side}": [_mix(Fcl_MTH_Sorrow=0.4), _mix(sad=0.3)],
        f"mouthStretch{_side}": [_mix(ih=0.4)],
        f"eyeLookUp{_side}": [_mix(lookUp=0.5)],
        f"eyeLookDown{_side}": [_mix(lookDown=0.5)],
        f"eyeLookOut{_side}": [{f"look{_side}": 0.5}],
        f"eyeLookIn{_side}": [{f"look{_other}": 0.5}],
    }


def links_of(shapes: Collection[str]) -> dict[str, Gains]:
    """Each channel's gains on these shapes. Every shape also gets a channel of its own name."""
    links: dict[str, Gains] = {shape: {shape: 1.0} for shape in shapes if shape != JAW}
    for channel, recipes in _RECIPES.items():
        recipe = next((one for one in recipes if next(iter(one)) in shapes), None)
        if recipe and channel not in shapes:
            links[channel] = {shape: gain for shape, gain in recipe.items() if shape in shapes}
    up, down, left, right = (links.get(look, {}) for look in LOOKS)
    for channel, forth, back in ((GAZE_PITCH, down, up), (GAZE_YAW, left, right)):
        if forth or back:
            links[channel] = {shape: gain / WIDEST_GAZE for shape, gain in forth.items()}
            links[channel] |= {shape: -gain / WIDEST_GAZE for shape, gain in back.items()}
    return links
