"""Synthetic characters whose names mislead."""

import copy

from tests.support.families import family_gltf

ODD = '<b>no: "1", #é'  # a name that is neither markup nor YAML
LEGS = ("thigh", "calf", "foot", "ball")


def misnamed(**swaps):
    """An Unreal rig on which each pair of bones has changed names, as a GLB."""
    gltf, names = family_gltf("unreal"), swaps | {new: old for old, new in swaps.items()}
    for node in gltf.tree["nodes"]:
        node["name"] = names.get(node["name"], node["name"])
    return gltf.to_glb()


def head_on_the_neck():
    """It passes the check. Its real head is called `ODD`."""
    gltf = family_gltf("unreal")
    for node in gltf.tree["nodes"]:
        node["name"] = {"head": ODD, "neck_01": "head"}.get(node["name"], node["name"])
    return gltf.to_glb()


def crossed_legs():
    """It fails the check, since each leg has the other's names."""
    return misnamed(**{f"{bone}_l": f"{bone}_r" for bone in LEGS})


def pair():
    """Ann, and Bob who is larger and stands beside her."""
    gltf = family_gltf("unreal")
    nodes, skins = gltf.tree["nodes"], gltf.tree["skins"]
    count = len(nodes)
    for node in copy.deepcopy(nodes):
        if "children" in node:
            node["children"] = [child + count for child in node["children"]]
        nodes.append(node)
    skins.append(skins[0] | {"joints": [joint + count for joint in skins[0]["joints"]]})
    nodes[-1]["skin"] = 1
    bob = {"name": "Bob", "children": [count], "translation": [2.5, 0, 0], "scale": [1.2] * 3}
    nodes += [{"name": "Ann", "children": [0]}, bob]
    gltf.tree["scenes"] = [{"nodes": [2 * count, 2 * count + 1, count - 1, 2 * count - 1]}]
    return gltf.to_glb()
