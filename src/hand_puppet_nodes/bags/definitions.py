"""Building the definition and hash that a bag stores for any installed message type."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

# A Python message names its fields' types as IDL does.
_RENAMED = {"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64"}


def define(ros_type: str, fields_of: Callable[[str], Mapping[str, str]]) -> tuple[str, str]:
    """A type's .msg text and hash. `fields_of` gives any type's `get_fields_and_field_types()`."""
    if "/msg/" not in ros_type:  # a service's event or an action's feedback has no .msg file
        return "", ""
    store, wanted = get_typestore(Stores.EMPTY), [ros_type]
    types: dict[str, Any] = {}
    for name in wanted:
        lines = []
        for field, spelling in fields_of(name).items():
            item, shape = _split(spelling)
            if "/" in item and (nested := item.replace("/", "/msg/")) not in wanted:
                wanted.append(nested)
            lines.append(f"{item}{shape} {field}")
        types |= get_types_from_msg("\n".join(lines), name)
    store.register(types)
    return store.generate_msgdef(ros_type, ros_version=2)[0], store.hash_rihs01(ros_type)


def _split(spelling: str) -> tuple[str, str]:
    """A field's item type and its brackets, as a .msg file spells them."""
    if sequence := re.fullmatch(r"sequence<(.+?)(?:, (\d+))?>", spelling):
        item, shape = sequence[1], f"[<={sequence[2]}]" if sequence[2] else "[]"
    else:
        item, bracket, size = spelling.partition("[")
        shape = bracket + size
    return _RENAMED.get(item, re.sub(r"<(\d+)>", r"<=\1", item)), shape
