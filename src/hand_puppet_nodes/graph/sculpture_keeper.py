"""The recorder's part in deforming: it keeps each edit, and says what the project now holds."""

from typing import Any

from hand_puppet_nodes.deform.sculpture import Edit, Kept
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.bulletin import Bulletin
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.messages.topics import DEFORM_EDITS, SCULPTURE
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.sculpture_record import is_cached

_REPORT_RATE = 10


class SculptureKeeper:
    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self._project, self._kept = node, project, Bulletin(node, SCULPTURE)
        self._edit, self._path = "", str(project.store.path.resolve())
        node.listen(DEFORM_EDITS, self._keep)
        node.every(1 / _REPORT_RATE, self._report)

    def _keep(self, edit: Edit) -> None:
        mesh, kept = edit.sculpture.mesh, self._project.sculpture
        if not ((kept and kept.mesh.digest == mesh.digest) or is_cached(mesh)):
            raise PuppetError("its mesh is not on this machine")  # and every save would fail
        self._edit = edit.id
        self._project.set_sculpture(edit.description, edit.sculpture)
        self._report()

    def _report(self) -> None:
        deforming = self._node.settings.mode == "deform"
        self._kept.show(Kept(self._project.sculpture, self._edit, deforming, self._path))
