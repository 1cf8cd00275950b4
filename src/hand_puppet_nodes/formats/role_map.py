"""Role maps: YAML lines of `role: joint name` that override what was found."""

from pathlib import Path

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.rig.roles import ROLES, Roles, spelling
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.yaml_files import read_yaml, require_version_1

_BY_SPELLING = {role.lower(): role for role in ROLES}


def given_roles(declared: Roles, role_map: str, skeleton: Skeleton) -> Roles:
    """Those of a role map, if one is named, over those that a file declares."""
    mapped = read_role_map(user_path(role_map, "roles"), skeleton) if role_map else {}
    return {
        role: joint for role, joint in declared.items() if joint not in mapped.values()
    } | mapped


def read_role_map(path: Path, skeleton: Skeleton) -> Roles:
    with concerning(path):
        entries = read_yaml(path)
        if not isinstance(entries, dict):
            raise PuppetError("must hold lines of `role: joint name`, such as `head: Skull`")
        roles: Roles = {}
        for key, name in entries.items():
            if key.lower() == "version":
                require_version_1(name, "role map")
                continue
            role = _BY_SPELLING.get(spelling(key))
            if role is None:
                raise PuppetError(f"'{key}' is not a role; there are {listing(ROLES)}")
            if role in roles or not isinstance(name, str):
                raise PuppetError(f"{role} must be given one joint's name")
            with concerning(role):
                roles[role] = skeleton.find(name)
        return roles
