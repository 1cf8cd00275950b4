"""Compressing a glTF's meshes, as exporters do."""

import DracoPy
import meshopt
import numpy as np

DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"


def with_draco(gltf):
    for primitive in (one for mesh in gltf.tree["meshes"] for one in mesh["primitives"]):
        given = {name: gltf.read(at) for name, at in primitive["attributes"].items()}
        points = given.pop("POSITION")
        own = {
            10 + n: v.astype("u2" if "JOINTS" in k else "f4")
            for n, (k, v) in enumerate(given.items())
        }
        faces = gltf.triangles(primitive, len(points))
        content = DracoPy.encode(points, faces, quantization_bits=14, generic_attributes=own)
        position = DracoPy.decode(content).get_attribute_by_type(0)["unique_id"]
        ids = dict(zip(given, own, strict=True)) | {"POSITION": position}
        primitive["extensions"] = {DRACO: {"bufferView": gltf.add_view(content), "attributes": ids}}
        for at in (*primitive["attributes"].values(), primitive["indices"]):
            del gltf.tree["accessors"][at]["bufferView"]
            gltf.tree["accessors"][at].pop("byteOffset", None)
    gltf.tree |= {"extensionsUsed": [DRACO], "extensionsRequired": [DRACO]}
    return gltf


def with_meshopt(gltf):
    """Only its first primitive's positions are compressed."""
    accessor = gltf.tree["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
    points = gltf.read(accessor).astype("<f4")
    view = gltf.add_view(meshopt.encode_gltf_buffer(points.view(np.uint8), "ATTRIBUTES"))
    entry = gltf.tree["bufferViews"][view]
    packing = entry | {"count": len(points), "byteStride": 12, "mode": "ATTRIBUTES"}
    entry["extensions"] = {MESHOPT: packing}
    gltf.tree["accessors"][accessor]["bufferView"] = view
    gltf.tree |= {"extensionsUsed": [MESHOPT], "extensionsRequired": [MESHOPT]}
    return gltf
