"""Checking the parts of a glTF that we read against the specification, to name any fault."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

_Whole = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
_Component = Literal[5120, 5121, 5122, 5123, 5125, 5126]


@dataclass(frozen=True)
class _Index:
    among: str  # a list at the top of the document
    kind: str = ""  # the `type` of the accessor that it must lead to


def _numbers(count: int) -> Any:
    return Annotated[list[float], msgspec.Meta(min_length=count, max_length=count)]


# A dictionary is an object, in which `!` marks what is required, and a list is a list of its item.
_NODE, _ACCESSOR, _VIEW = _Index("nodes"), _Index("accessors"), _Index("bufferViews")
_SCALARS, _PAIRS, _TRIPLES, _FOURS, _MATRICES = (
    _Index("accessors", kind) for kind in ("SCALAR", "VEC2", "VEC3", "VEC4", "MAT4")
)
_PLACE = {"bufferView!": _VIEW, "byteOffset": _Whole}
ATTRIBUTES = {"POSITION": _TRIPLES, "NORMAL": _TRIPLES, "TEXCOORD_0": _PAIRS, "TANGENT": _FOURS}
ATTRIBUTES |= {f"{name}_{n}": _FOURS for name in ("JOINTS", "WEIGHTS") for n in range(8)}
_PRIMITIVE = {
    "attributes!": ATTRIBUTES,
    "indices": _SCALARS,
    "material": _Index("materials"),
    "mode": _Whole,
    "extensions": {},
}
_MODEL = {
    "buffers": [{"byteLength!": _Whole, "uri": str}],
    "bufferViews": [
        {
            "buffer!": _Index("buffers"),
            "byteLength!": _Whole,
            "byteOffset": _Whole,
            "byteStride": _Whole,
            "extensions": {},
        }
    ],
    "accessors": [
        {
            "count!": _Whole,
            "type!": Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"],
            "componentType!": _Component,
            "bufferView": _VIEW,
            "byteOffset": _Whole,
            "sparse": {
                "count!": _Whole,
                "indices!": _PLACE | {"componentType!": Literal[5121, 5123, 5125]},
                "values!": _PLACE,
            },
        }
    ],
    "images": [{"uri": str, "bufferView": _VIEW}],
    "textures": [{"source": _Index("images")}],
    "materials": [
        {
            "pbrMetallicRoughness": {
                "baseColorFactor": Annotated[list[float], msgspec.Meta(min_length=3)],
                "baseColorTexture": {"index": _Index("textures")},
            }
        }
    ],
    "meshes": [{"primitives!": [_PRIMITIVE]}],
    "skins": [{"joints!": [_NODE], "inverseBindMatrices": _MATRICES}],
    "nodes": [
        {
            "children": [_NODE],
            "mesh": _Index("meshes"),
            "skin": _Index("skins"),
            "matrix": _numbers(16),
            "translation": _numbers(3),
            "rotation": _numbers(4),
            "scale": _numbers(3),
        }
    ],
    "scenes": [{"nodes": [_NODE]}],
    "extensionsUsed": [str],
    "extensions": {
        "VRM": {"humanoid": {"humanBones": [{"bone!": str}]}},
        "VRMC_vrm": {"humanoid": {"humanBones": dict[str, dict[str, Any]]}},
    },
}
_HEADING = {"asset!": {"version!": str, "minVersion": str}, "extensionsRequired": [str]}
_SAMPLER = {
    "input!": _SCALARS,
    "output!": _ACCESSOR,
    "interpolation": Literal["LINEAR", "STEP", "CUBICSPLINE"],
}
_CHANNEL = {"sampler!": _Whole, "target!": {"node": _NODE, "path!": str}}
_ANIMATIONS = {"animations": [{"samplers!": [_SAMPLER], "channels!": [_CHANNEL]}]}


def check_heading(tree: dict[str, Any]) -> None:
    _checked(tree, _HEADING, "$", tree)


def check_model(tree: dict[str, Any]) -> None:
    _checked(tree, _MODEL, "$", tree)


def check_animations(tree: dict[str, Any]) -> None:
    _checked(tree, _ANIMATIONS, "$", tree)


def _checked(value: Any, shape: Any, place: str, tree: dict[str, Any]) -> Any:
    """Checks a value against its shape, and returns it with any 1.0 for an integer made 1."""
    if isinstance(shape, dict):
        _converted(value, dict, place)
        for key, own in shape.items():
            name = key.removesuffix("!")
            if value.get(name) not in (None, -1):  # how some exporters say none
                value[name] = _checked(value[name], own, f"{place}.{name}", tree)
            elif name != key:
                raise ValueError(f"{place}.{name} is missing")
            else:
                value.pop(name, None)
        return value
    if isinstance(shape, list):
        items = enumerate(_converted(value, list, place))
        return [_checked(item, shape[0], f"{place}[{n}]", tree) for n, item in items]
    if not isinstance(shape, _Index):
        converted = _converted(value, shape, place)
        return converted if isinstance(converted, int) else value
    index, entries = _converted(value, _Whole, place), tree.get(shape.among) or []
    if index >= len(_converted(entries, list, f"$.{shape.among}")):
        raise ValueError(f"{place} is {index}, and there are {len(entries)} {shape.among}")
    if shape.kind and entries[index]["type"] != shape.kind:
        raise ValueError(f"{place} is a {entries[index]['type']}, not a {shape.kind}")
    return index


def _converted(value: Any, kind: Any, place: str) -> Any:
    if type(value) is kind:
        return value
    whole = isinstance(value, float) and value.is_integer()
    try:
        return msgspec.convert(int(value) if whole else value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"{place}: {error}") from error
