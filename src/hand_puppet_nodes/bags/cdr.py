"""Serialising messages of the standard ROS 2 types as CDR, without ROS."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from hand_puppet_nodes.messages.fields import Message

_DTYPES = {"byte": "uint8", "char": "uint8"}


@cache
def standard_types() -> Any:
    return get_typestore(Stores.ROS2_JAZZY)


def definition(ros_type: str) -> tuple[str, str]:
    """A standard type's .msg text and its RIHS01 hash."""
    types = standard_types()
    return types.generate_msgdef(ros_type, ros_version=2)[0], types.hash_rihs01(ros_type)


def serialised(message: Message, ros_type: str) -> bytes:
    """Serialises any object that has the type's fields. Missing fields are empty, as in ROS."""
    return bytes(standard_types().serialize_cdr(_typed(message, Nodetype.NAME, ros_type), ros_type))


def _typed(value: Any, kind: Nodetype, detail: Any) -> Any:
    if kind == Nodetype.NAME:
        fields = standard_types().fielddefs[detail][1]
        values = (_typed(getattr(value, name, None), *form) for name, form in fields)
        return standard_types().types[detail](*values)
    if kind == Nodetype.BASE:
        if value is None:
            return "" if detail[0] == "string" else 0
        return value[0] if isinstance(value, bytes) else value
    (item_kind, item), size = detail
    if value is None:
        value = [0] * size if kind == Nodetype.ARRAY else []
    if item_kind == Nodetype.NAME or item[0] == "string":
        return [_typed(one, item_kind, item) for one in value]
    dtype = _DTYPES.get(item[0], item[0])
    return np.frombuffer(value, dtype) if isinstance(value, bytes) else np.asarray(value, dtype)
