"""Converting a glTF's colours, emission and texture maps to FBX materials."""

import io
import zlib

import numpy as np
from PIL import Image

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.bounds import PICTURES
from hand_puppet_nodes.formats.fbx.records import fields, properties
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.gltf import Gltf

GAMMA = 2.2

_WHITE = (1.0, 1.0, 1.0)


def add_materials(document: Document, gltf: Gltf, numbers: set[int]) -> dict[int, Id]:
    """Adds these glTF materials, and returns their ids by index. -1 is the default material."""
    materials: dict[int, Id] = {}
    textures: dict[tuple[int, tuple[float, ...], str], Id] = {}
    for number in sorted(numbers):
        material = gltf.tree["materials"][number] if number >= 0 else {}
        shading = material.get("pbrMetallicRoughness", {})
        colour = tuple(map(float, shading.get("baseColorFactor", (1, 1, 1))[:3]))
        glow = tuple(map(float, material.get("emissiveFactor", (0, 0, 0))))
        looks = properties(
            ("DiffuseColor", "Color", *colour),
            ("DiffuseFactor", "Number", 1.0),
            ("AmbientColor", "Color", 0.0, 0.0, 0.0),
            ("EmissiveColor", "Color", *glow),
        )
        name = str(material.get("name") or f"material_{number + 1}")
        about = fields(Version=102, ShadingModel="lambert", MultiLayer=0)
        materials[number] = document.add("Material", name, "", *about, looks)
        packed = shading.get("metallicRoughnessTexture", {})
        rough, metal = (
            (float(shading.get(f"{n}Factor", 1)),) * 3 for n in ("roughness", "metallic")
        )
        for slot, use, tint, band in (
            ("DiffuseColor", shading.get("baseColorTexture", {}), colour, ""),
            ("NormalMap", material.get("normalTexture", {}), _WHITE, ""),
            ("EmissiveColor", material.get("emissiveTexture", {}) if any(glow) else {}, glow, ""),
            ("ShininessExponent", packed, rough, "G"),  # the slots that Blender reads these from
            ("ReflectionFactor", packed, metal, "B"),
            ("AmbientColor", material.get("occlusionTexture", {}), _WHITE, "R"),
        ):
            if "index" in use:
                image = gltf.tree["textures"][use["index"]]["source"]
                if (key := (image, tint, band)) not in textures:
                    textures[key] = _add_texture(document, *_tinted(gltf, *key))
                document.connect(textures[key], materials[number], slot)
    return materials


def _tinted(gltf: Gltf, image: int, colour: tuple[float, ...], band: str) -> tuple[bytes, str]:
    """An image multiplied by a colour, as a file's bytes and suffix.

    glTF multiplies a texture by the colour, and FBX does not. With a `band`, the result is that one
    channel as a grey picture, with no gamma.
    """
    content = gltf.view(gltf.tree["images"][image]["bufferView"])
    try:
        picture: Image.Image = Image.open(io.BytesIO(content), formats=PICTURES)
        if min(colour) == 1 and not band and picture.format in ("PNG", "JPEG"):
            return content, picture.format.lower()
        levels = np.outer(np.clip(colour, 0, 1) ** (1 if band else 1 / GAMMA), np.arange(256))
        if band:
            picture = picture.convert("RGB").getchannel(band)
        png = io.BytesIO()
        picture.convert("RGB").point(levels.round().astype(int).ravel().tolist()).save(png, "PNG")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise PuppetError(f"the character's image {image} cannot be read; replace it") from error
    return png.getvalue(), "png"


def _add_texture(document: Document, content: bytes, suffix: str) -> Id:
    name = f"texture_{zlib.crc32(content):08x}"  # importers unpack many files into one folder
    file = f"{name}.{suffix}"
    stored = fields(UseMipMap=0, Filename=file, RelativeFilename=file, Content=content)
    path = properties(("Path", "path", file))
    video = document.add("Video", name, "Clip", *fields(Type="Clip"), path, *stored)
    about = fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture")
    use = properties(("UVSet", "text", "map1"), ("UseMaterial", "bool", 1))
    source = fields(Media=f"{name}\0\1Video", FileName=file, RelativeFilename=file)
    texture = document.add("Texture", name, "", *about, use, *source)
    document.connect(video, texture)
    return texture
