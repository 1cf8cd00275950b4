"""The editor's part in bending a mesh: it keeps each edit, and says what the project holds."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.deform.deformation import Deformation, Edit, Kept
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.messages.topics import DEFORM_EDITS, DEFORMATION
from hand_puppet_nodes.project.contents import key_of
from hand_puppet_nodes.project.meshes import cached_content, is_cached, read_meshes
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class WhichMesh(Settings):
    mesh: str = setting("", "The name or digest of one of the project's other meshes.")


class MeshKeeper:
    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self._project, self._edit = node, project, ""
        self._path = str(project.store.path.resolve())
        self._known: tuple[tuple[str, ...], tuple[Deformation, ...]] = (), ()
        self._state = StatePublisher(node, DEFORMATION, self._kept)
        node.subscribe(DEFORM_EDITS, self._keep)
        node.offer(self)

    @property
    def _meshes(self) -> tuple[Deformation, ...]:
        """The one in use is first."""
        if (work := self._project.work).meshes != self._known[0]:
            self._project.saver.save_now()  # only an undo or an opening comes here
            self._known = work.meshes, read_meshes(self._project.store, work)
        return self._known[1]

    def _keep(self, edit: Edit) -> None:
        mesh = edit.deformation.mesh
        if not any(one.mesh.digest == mesh.digest for one in self._meshes):
            if not is_cached(mesh):
                raise PuppetError("its mesh is not on this machine")
            self._project.keep_blob(mesh.digest, partial(cached_content, mesh))
        self._edit = edit.id
        self._open(edit.description, edit.deformation)
        self._state.show(self._kept())

    @command("use_mesh")
    def _use(self, arguments: WhichMesh) -> str:
        """Goes back to another of the project's meshes, by its name or its digest."""
        found = self._find(arguments.mesh)
        return self._open(f"Opened {found.mesh.name}", found)

    @command("delete_mesh")
    def _delete(self, arguments: WhichMesh) -> str:
        """Deletes one of those."""
        found = self._find(arguments.mesh)
        return self._set(
            f"Deleted {found.mesh.name}", tuple(one for one in self._meshes if one is not found)
        )

    def _open(self, description: str, deformation: Deformation) -> str:
        """Another mesh is opened beside those that are kept; one of those, as it was left."""
        kept = {one.mesh.digest: one for one in self._meshes}
        if (earlier := kept.pop(deformation.mesh.digest, None)) and earlier is not self._meshes[0]:
            deformation = earlier
        return self._set(description, (deformation, *kept.values()))

    def _set(self, description: str, meshes: tuple[Deformation, ...]) -> str:
        """With no description, it is the sample that stands in for none, and no step of undo."""
        project, texts = (
            self._project,
            {key_of(text): text for text in map(msgspec.json.encode, meshes)},
        )
        for key, text in texts.items():
            project.keep_blob(key, partial(bytes, text))
        work, self._known = replace(project.work, meshes=tuple(texts)), (tuple(texts), meshes)
        if description:
            return project.edit(description, work)
        project.amend(work)
        return ""

    def _find(self, wanted: str) -> Deformation:
        others = self._meshes[1:]
        found = [one for one in others if wanted in (one.mesh.name, one.mesh.digest)]
        if len(found) != 1:
            known = listing(f"{one.mesh.name} ({one.mesh.digest})" for one in others)
            raise PuppetError(f"name one of the project's other meshes: {known or 'it has none'}")
        return found[0]

    def _kept(self) -> Kept:
        meshes, deforming = self._meshes, self._node.settings.mode == "deform"
        others = [one.mesh for one in meshes[1:]]
        return Kept(meshes[0] if meshes else None, self._edit, deforming, self._path, others=others)
