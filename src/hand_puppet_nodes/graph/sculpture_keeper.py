"""The recorder's part in deforming: it keeps each edit, and says what the project now holds."""

from dataclasses import dataclass
from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.deform.sculpture import Edit, Kept, Sculpture
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.messages.topics import DEFORM_EDITS, SCULPTURE
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.sculpture_record import is_cached, mesh_path

_REPORT_RATE = 10


@dataclass(frozen=True)
class WhichMesh(Settings):
    mesh: str = setting("", "The name or digest of one of the project's other meshes.")


class SculptureKeeper:
    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self._project, self._kept = node, project, StatePublisher(node, SCULPTURE)
        self._edit, self._path = "", str(project.store.path.resolve())
        node.subscribe(DEFORM_EDITS, self._keep)
        node.every(1 / _REPORT_RATE, self._report)
        node.offer(self)

    def _keep(self, edit: Edit) -> None:
        mesh, kept = edit.sculpture.mesh, self._project.sculptures
        if not (any(one.mesh.digest == mesh.digest for one in kept) or is_cached(mesh)):
            raise PuppetError("its mesh is not on this machine")  # and every save would fail
        self._edit = edit.id
        self._project.set_sculpture(edit.description, edit.sculpture)
        self._report()

    @command("use_mesh")
    def _use(self, arguments: WhichMesh) -> str:
        """Goes back to another of the project's meshes, by its name or its digest."""
        found = self._find(arguments.mesh)
        self._project.set_sculpture(done := f"Opened {found.mesh.name}", found)
        return done

    @command("delete_mesh")
    def _delete(self, arguments: WhichMesh) -> str:
        """Deletes one of those."""
        found = self._find(arguments.mesh)
        mesh_path(found.mesh, self._path)  # into the cache, where an undo will look for it
        rest = tuple(one for one in self._project.sculptures if one is not found)
        self._project.set_sculptures(done := f"Deleted {found.mesh.name}", rest)
        return done

    def _find(self, wanted: str) -> Sculpture:
        others = self._project.sculptures[1:]
        found = [one for one in others if wanted in (one.mesh.name, one.mesh.digest)]
        if len(found) != 1:
            known = listing(f"{one.mesh.name} ({one.mesh.digest})" for one in others)
            raise PuppetError(f"name one of the project's other meshes: {known or 'it has none'}")
        return found[0]

    def _report(self) -> None:
        project, deforming = self._project, self._node.settings.mode == "deform"
        others = [one.mesh for one in project.sculptures[1:]]
        self._kept.show(Kept(project.sculpture, self._edit, deforming, self._path, others=others))
