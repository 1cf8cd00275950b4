"""The editor's part in bending a mesh: it stores each edit, and publishes what is stored."""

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


class Meshes:
    """The project's mesh deformations, decoded."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: tuple[tuple[str, ...], tuple[Deformation, ...]] = (), ()

    @property
    def all(self) -> tuple[Deformation, ...]:
        """Every deformation, with the one in use first."""
        if (work := self._project.work).meshes != self._known[0]:
            self._project.saver.save_now()  # only an undo or an opening comes here
            self._known = work.meshes, read_meshes(self._project.store, work)
        return self._known[1]

    @property
    def in_use(self) -> Deformation | None:
        return next(iter(self.all), None)

    def open(self, description: str, deformation: Deformation) -> str:
        """Stores a deformation as the one in use.

        Another of the project's meshes opens as it was left.
        """
        mesh, kept = deformation.mesh, {one.mesh.digest: one for one in self.all}
        if earlier := kept.pop(mesh.digest, None):
            deformation = deformation if earlier is self.in_use else earlier
        elif is_cached(mesh):
            self._project.keep_blob(mesh.digest, partial(cached_content, mesh))
        else:
            raise PuppetError("its mesh is not on this machine")
        return self.set(description, (deformation, *kept.values()))

    def set(self, description: str, meshes: tuple[Deformation, ...]) -> str:
        """Replaces all the deformations.

        An empty `description`, as for the sample, is no undo step.
        """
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


class MeshKeeper:
    """Connects `Meshes` to the bus: to `mesh_deformer`'s edits, and to the commands."""

    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self.meshes, self._edit = node, Meshes(project), ""
        self._path = str(project.store.path.resolve())
        self._state = StatePublisher(node, DEFORMATION, self._kept)
        node.subscribe(DEFORM_EDITS, self._keep)
        node.offer(self)

    def _keep(self, edit: Edit) -> None:
        self.meshes.open(edit.description, edit.deformation)
        self._edit = edit.id
        self._state.show(self._kept())

    @command("use_mesh")
    def _use(self, arguments: WhichMesh) -> str:
        """Goes back to another of the project's meshes, by its name or its digest."""
        found = self._find(arguments.mesh)
        return self.meshes.open(f"Opened {found.mesh.name}", found)

    @command("delete_mesh")
    def _delete(self, arguments: WhichMesh) -> str:
        """Deletes one of the project's other meshes, by its name or its digest."""
        found = self._find(arguments.mesh)
        rest = tuple(one for one in self.meshes.all if one is not found)
        return self.meshes.set(f"Deleted {found.mesh.name}", rest)

    def _find(self, wanted: str) -> Deformation:
        others = self.meshes.all[1:]
        found = [one for one in others if wanted in (one.mesh.name, one.mesh.digest)]
        if len(found) != 1:
            known = listing(f"{one.mesh.name} ({one.mesh.digest})" for one in others)
            raise PuppetError(f"name one of the project's other meshes: {known or 'it has none'}")
        return found[0]

    def _kept(self) -> Kept:
        others, deforming = (
            [one.mesh for one in self.meshes.all[1:]],
            self._node.settings.mode == "deform",
        )
        return Kept(self.meshes.in_use, self._edit, deforming, self._path, others=others)
