"""Hand Puppet: animate a 3D character with your hands.

The names in `__all__` are the Python API, which docs/api.md describes. The modules are internal.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hand_puppet_nodes._api.operations import (
        check,
        edit,
        load_character,
        perform,
        read_clip,
        read_shot,
        reduce_to_keys,
        retarget,
    )
    from hand_puppet_nodes._api.shots import Pose, Shot
    from hand_puppet_nodes._api.values import Character, Clip, Keys
    from hand_puppet_nodes.cleaning.settings import Finding
    from hand_puppet_nodes.errors import PuppetError
else:

    def __getattr__(name):
        """Imports the API on first use, since its libraries take a second to load."""
        if name not in __all__:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        from hand_puppet_nodes._api import operations  # which has the other names too

        return getattr(operations, name)

    def __dir__():
        return __all__


__all__ = [
    "Character",
    "Clip",
    "Finding",
    "Keys",
    "Pose",
    "PuppetError",
    "Shot",
    "__version__",
    "check",
    "edit",
    "load_character",
    "perform",
    "read_clip",
    "read_shot",
    "reduce_to_keys",
    "retarget",
]
__version__ = "0.1.0"
