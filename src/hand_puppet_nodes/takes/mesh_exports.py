"""Writing a sculpture, in a process of its own so that bending goes on meanwhile."""

import secrets
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.sculpture import MESH_SUFFIXES
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.motion.takes import Job
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.takes.mesh_worker import MeshWorker, Post, Reply, Write
from hand_puppet_nodes.takes.outputs import beside, check_export, check_mesh

_FORMATS = ("own", *(suffix[1:] for suffix in MESH_SUFFIXES))


@dataclass(frozen=True)
class ExportMesh(Naming):
    path: str = setting("", "An OBJ, OFF, PLY, STL or GLB; beside the project if left out.")
    format: str = setting("own", "For a file beside the project.", among=_FORMATS)
    animation: bool = setting(False, "A GLB that plays the keys, and not the shape at the cursor.")


class MeshExports:
    def __init__(self, post: Post) -> None:
        self._post = post
        self._worker: MeshWorker | None = None
        self.latest: Job | None = None

    def start(self, editor: MeshEditor, project: str, wish: ExportMesh) -> str:
        if self._worker:
            raise PuppetError("a mesh is being exported; let that finish first")
        sculpture, mesh = editor.sculpture, editor.sculpture.mesh
        if wish.path:
            output = user_path(wish.path, "path").resolve()
        else:
            suffix = mesh.suffix if wish.format == "own" else f".{wish.format}"
            word, suffix = ("animation", ".glb") if wish.animation else ("bent", suffix)
            output = beside(Path(project), f"{mesh.name} {word}", suffix)
        check_export(output, (".glb",) if wish.animation else MESH_SUFFIXES, project)
        check_mesh(output, mesh)
        self.latest = Job(secrets.token_hex(4), f"Exporting {mesh.name}", output=str(output))
        self._worker = MeshWorker(self._post)
        frame = None if wish.animation else editor.cursor
        self._worker.ask(Write(project, sculpture, frame, str(output), wish), self._hear)
        return f"Exporting to {output}"

    def close(self, wait: bool = True) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close(wait)

    def _hear(self, reply: Reply) -> None:
        if job := self.latest:
            self.latest = replace(job, share=reply.share)
            if reply.done:
                message = reply.problem or f"Exported {job.output}: {reply.summary}"
                state = "failed" if reply.problem else "done"
                self.latest = replace(job, state=state, share=1.0, message=message)
                self.close(wait=False)
