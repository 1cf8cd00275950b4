"""Role maps: YAML lines of `role: joint name` that override what was found."""

import json
from dataclasses import dataclass, field

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import is_written_out, user_path
from hand_puppet_nodes.rig.roles import ROLES, Roles, spelling
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.yaml_files import parse_yaml, read_yaml, require_version_1

_BY_SPELLING = {role.lower(): role for role in ROLES}


@dataclass(frozen=True)
class RoleMap:
    roles: Roles = field(default_factory=dict)
    character: str = ""  # which, of a file that has several

    def over(self, declared: Roles) -> "RoleMap":
        """This map, plus those roles declared in the model's file that it leaves alone."""
        kept = {role: j for role, j in declared.items() if j not in self.roles.values()}
        return RoleMap(kept | self.roles, self.character)


def read_role_map(given: str, skeleton: Skeleton) -> RoleMap:
    """Reads a role map from `given`, which is a file's path or the map's own text."""
    path = user_path(given, "roles") if given and not is_written_out(given) else None
    with concerning(path or "the role map"):
        # In braces, several entries may stand on one line.
        entries = read_yaml(path) if path else parse_yaml(f"{{{given}}}".encode(errors="replace"))
        roles, character = Roles(), ""
        for key, name in _as_mapping(entries).items():
            role = _BY_SPELLING.get(spelling(key))
            if key.lower() == "version":
                require_version_1(name, "role map")
            elif key.lower() == "character" and isinstance(name, str):
                character = name
            elif role is None:
                raise PuppetError(f"'{key}' is not a role; there are {listing(ROLES)}")
            elif role in roles or not isinstance(name, str):
                raise PuppetError(f"{role} must be given one joint's name")
            else:
                with concerning(role):
                    roles[role] = skeleton.find(name)
        return RoleMap(roles, character)


def role_map_text(given: str) -> str:
    """A role map as one line of text, whether `given` is that already or a file's path."""
    if not given or is_written_out(given):
        return given
    with concerning(path := user_path(given, "roles")):
        return json.dumps(_as_mapping(read_yaml(path)), ensure_ascii=False)[1:-1]


def _as_mapping(entries: object) -> dict[str, object]:
    if not isinstance(entries, dict):
        raise PuppetError("must hold lines of `role: joint name`, such as `head: Skull`")
    return entries
