"""Decompressing a glTF's meshes and images, so that the page and every importer can read them."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.gltf_container import LARGEST_FILE

if TYPE_CHECKING:
    from hand_puppet_nodes.formats.gltf import Gltf

_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_DRACO = ("KHR_draco_mesh_compression",)
_IMAGES = ("EXT_texture_webp", "KHR_texture_basisu")
_MOST_PIXELS = 8192 * 8192


def is_placeholder(buffer: dict[str, Any]) -> bool:
    """Whether a buffer is meshopt's fallback, which has no data. Removes the extension from it."""
    return bool((_taken(buffer, _MESHOPT) or {}).get("fallback"))


def meshopt_packing(view: dict[str, Any]) -> dict[str, Any] | None:
    """Points a meshopt buffer view at its compressed bytes, and returns how to decode them."""
    if packing := _taken(view, _MESHOPT):
        view |= {key: packing.get(key, 0) for key in ("buffer", "byteOffset", "byteLength")}
    return packing


def decompress(gltf: "Gltf", packings: list[dict[str, Any] | None]) -> None:
    """Decodes meshopt, Draco, WebP and KTX2 data in place.

    `packings` has the result of `meshopt_packing` for each of the file's buffer views.
    """
    tree, size = gltf.tree, len(gltf.buffer)
    if sum(one["count"] * one["byteStride"] for one in packings if one) > LARGEST_FILE:
        raise PuppetError(f"unpacks to more than the limit of {LARGEST_FILE // MEGABYTE} MB")
    for view, packing in enumerate(packings):
        if packing:
            gltf.replace_view(view, _decode_meshopt(gltf.view(view), packing))
    for primitive in (one for mesh in tree.get("meshes", []) for one in mesh["primitives"]):
        if packing := _taken(primitive, _DRACO):
            _decode_draco(gltf, primitive, packing)
    images = set()
    for texture in tree.get("textures", []):
        if (packing := _taken(texture, _IMAGES)) and "source" not in texture:
            texture["source"] = packing["source"]
            images.add(packing["source"])
    for image in (tree["images"][number] for number in sorted(images)):
        gltf.replace_view(image["bufferView"], _as_png(gltf.view(image["bufferView"])))
        image["mimeType"] = "image/png"
    for key in ("extensionsUsed", "extensionsRequired"):
        if tree.get(key):
            tree[key] = [name for name in tree[key] if name not in _MESHOPT + _DRACO + _IMAGES]
            if not tree[key]:
                del tree[key]
    if len(gltf.buffer) > size:
        gltf.compact()


def _taken(entry: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any] | None:
    """Removes the named extensions from a glTF entry, and returns the first that it had."""
    extensions = entry.get("extensions") or {}
    found = [extensions.pop(name) for name in names if name in extensions]
    if found and not extensions:
        del entry["extensions"]
    return found[0] if found else None


def _decode_meshopt(content: bytes, packing: dict[str, Any]) -> bytes:
    import meshopt  # type: ignore[import-untyped]

    count, stride, mode = packing["count"], packing["byteStride"], packing["mode"]
    try:
        rows = meshopt.decode_gltf_buffer(content, count, stride, mode, packing.get("filter"))
    except (RuntimeError, ValueError) as error:
        raise ValueError("a meshopt buffer view cannot be decoded") from error
    return bytes(rows.tobytes())


def _decode_draco(gltf: "Gltf", primitive: dict[str, Any], packing: dict[str, Any]) -> None:
    import DracoPy  # type: ignore[import-not-found]

    try:
        mesh = DracoPy.decode(gltf.view(packing["bufferView"]))
    except DracoPy.FileTypeException as error:
        raise ValueError("a Draco mesh cannot be decoded") from error
    for name, own in packing["attributes"].items():
        gltf.fill_attribute(
            primitive["attributes"][name], mesh.get_attribute_by_unique_id(own)["data"]
        )
    if isinstance(mesh, DracoPy.DracoMesh):
        gltf.fill_triangles(primitive, np.asarray(mesh.faces, "<u4"))


def _as_png(content: bytes) -> bytes:
    from PIL import Image

    png = io.BytesIO()
    try:
        picture: Image.Image
        if content.startswith(b"\xabKTX"):
            import opengl_basisu

            texture = opengl_basisu.open(content)
            _require_room(texture.width, texture.height)
            picture = Image.fromarray(texture.transcode(opengl_basisu.Target.RGBA8).data)
            picture = picture if texture.has_alpha else picture.convert("RGB")
        else:
            picture = Image.open(io.BytesIO(content), formats=("WEBP", "PNG", "JPEG"))
            _require_room(*picture.size)
        picture.save(png, "PNG", compress_level=1)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ValueError("a WebP or KTX2 image cannot be decoded") from error
    return png.getvalue()


def _require_room(width: int, height: int) -> None:
    if width * height > _MOST_PIXELS:
        raise PuppetError(f"has an image of more than {_MOST_PIXELS:,} pixels; make it smaller")
