"""Converting an FBX scene's colours, normal maps and emission to glTF materials."""

import io
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import read_bytes
from hand_puppet_nodes.formats.bounds import PICTURES, path_inside
from hand_puppet_nodes.formats.fbx.transforms import finite
from hand_puppet_nodes.formats.gltf import LARGEST_FILE, Gltf


class Materials:
    def __init__(self, gltf: Gltf, folder: Path) -> None:
        self._gltf, self._folder = gltf, folder
        self._materials: dict[tuple[int, bool], int] = {}
        self._textures: dict[bytes, int] = {}

    def add(self, material: Any, has_uvs: bool) -> int:
        key = material.typed_id, has_uvs
        if key not in self._materials:
            base = material.pbr.base_color
            shading: dict[str, Any] = {"metallicFactor": 0.0, "roughnessFactor": 0.8}
            texture = self._texture(base.texture) if base.texture and has_uvs else None
            if texture is not None:  # in FBX it takes the colour's place
                shading["baseColorTexture"] = {"index": texture}
            elif base.texture and not any(base.value_vec4[:3]):  # a colour that was never seen
                shading["baseColorFactor"] = [0.6, 0.6, 0.6, 1.0]
            elif base.has_value:
                colour = np.clip(finite(base.value_vec4[:3]), 0, 1)
                shading["baseColorFactor"] = [*colour.tolist(), 1.0]
            entry = {"name": material.name, "pbrMetallicRoughness": shading}
            for name, own in (
                ("normal", material.pbr.normal_map),
                ("emissive", material.pbr.emission_color),
            ):
                if own.texture and has_uvs and (index := self._texture(own.texture)) is not None:
                    entry[f"{name}Texture"] = {"index": index}
            entry |= {"emissiveFactor": [1.0, 1.0, 1.0]} if "emissiveTexture" in entry else {}
            self._materials[key] = self._gltf.add("materials", entry)
        return self._materials[key]

    def _texture(self, texture: Any) -> int | None:
        """Adds a texture and returns its index, or None if its picture is missing or unreadable."""
        for file in texture.file_textures:
            try:
                content = file.content or self._beside(file.relative_filename or file.filename)
                if content not in self._textures:
                    picture, kind = _for_browsers(content)
                    image = {"bufferView": self._gltf.add_view(picture), "mimeType": kind}
                    source = self._gltf.add("images", image)
                    self._textures[content] = self._gltf.add("textures", {"source": source})
                return self._textures[content]
            except (OSError, ValueError, SyntaxError, PuppetError, Image.DecompressionBombError):
                continue
        return None

    def _beside(self, name: str) -> bytes:
        """Reads a picture from the FBX's folder, trying ever shorter ends of its stored path."""
        parts = PureWindowsPath(name).parts
        for start in range(len(parts)):
            path = path_inside(self._folder, "/".join(parts[start:]))
            if path and path.is_file():
                self._gltf.pictures.append(str(path))
                return read_bytes(path, LARGEST_FILE)
        raise FileNotFoundError(name)


def _for_browsers(content: bytes) -> tuple[bytes, str]:
    picture = Image.open(io.BytesIO(content), formats=PICTURES)
    picture.load()
    if picture.format in ("PNG", "JPEG"):
        return content, Image.MIME[picture.format]
    png = io.BytesIO()
    picture.convert("RGBA").save(png, "PNG")
    return png.getvalue(), "image/png"
