"""The standard channel that a morph target's or an expression's name stands for."""

import re
from functools import lru_cache

from hand_puppet_nodes.face.channels import CONSONANTS, HEAD, STANDARD, VOWELS

VRM_0 = {  # its presets, and their names in VRM 1.0
    **dict(zip("AIUEO", VOWELS, strict=True)),
    **{"Joy": "happy", "Angry": "angry", "Sorrow": "sad", "Fun": "relaxed"},
    **{"Blink": "blink", "Blink_L": "blinkLeft", "Blink_R": "blinkRight"},
    **{f"Look{way}": f"look{way}" for way in ("Up", "Down", "Left", "Right")},
    "Surprised": "surprised",
}
_OTHERS = {
    **{f"viseme_{name}": name for name in (*VOWELS, *CONSONANTS)},
    **{f"viseme_{letter}": VRM_0[letter] for letter in "AIUEO"},
    **{f"Fcl_MTH_{letter}": VRM_0[letter] for letter in "AIUEO"},
    **{f"Fcl_ALL_{name}": VRM_0[name] for name in ("Joy", "Angry", "Sorrow", "Fun", "Surprised")},
    **{"Fcl_EYE_Close": "blink", "Fcl_EYE_Close_L": "blinkLeft", "Fcl_EYE_Close_R": "blinkRight"},
    **{"eyesClosed": "blink", "eyesLookUp": "lookUp", "eyesLookDown": "lookDown"},
    **dict(zip("あいうえお", VOWELS, strict=True)),  # MikuMikuDance's
    "まばたき": "blink",
}
# What exporters put in front: Maya's deformer, VRoid's mesh, VRChat's mark of a viseme.
_PREFIX = re.compile(r"^.*(?=Fcl_)|^vrc\.v_|^.*[.:](?=..)")


def _spelling(name: str) -> str:
    name = re.sub(
        r"[._ -]([lr])$", lambda side: "left" if side[1] == "l" else "right", name.lower()
    )
    return re.sub(r"[\s._-]", "", name)


_KNOWN = {_spelling(name): own for name, own in (VRM_0 | _OTHERS).items()}
_KNOWN |= {_spelling(name): name for name in (*STANDARD, *HEAD)}


@lru_cache(4096)
def channel_of(name: str) -> str:
    """The standard channel that a name stands for, or the name itself if there is none."""
    bare = _PREFIX.sub("", name, 1)
    return (
        _KNOWN.get(_spelling(name))
        or _KNOWN.get(_spelling(bare))
        or (bare if bare.startswith("Fcl_") else name)
    )
