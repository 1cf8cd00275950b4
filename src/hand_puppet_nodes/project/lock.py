"""Locking a project, so that only one editor has it open.

The system releases the lock however its holder ends.
"""

import sys
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import make_folder, user_folder
from hand_puppet_nodes.project.recovery import up_to_date, whole_store
from hand_puppet_nodes.project.store import Store


def claim(path: Path, held: ExitStack) -> bool:
    """Locks a project until `held` is closed. Returns False if another process has the lock."""
    # Beside the project: on some file systems, a lock on the file itself would shut SQLite out.
    lock = path.resolve().with_name(f".{path.resolve().name}.lock")
    with suppress(PuppetError, OSError):  # then nobody can save here, as the first save will say
        make_folder(lock.parent)
        try:
            held.enter_context(FileLock(lock, blocking=False, thread_local=False))
        except Timeout:
            return False
        if sys.platform != "win32":  # where filelock removes it, once it is closed
            held.callback(lock.unlink, missing_ok=True)
    return True


def claim_whole(path: Path, held: ExitStack) -> Store:
    """Repairs and upgrades a locked project if need be, and locks any copy that replaces it."""

    def claimed(store: Store) -> Store:
        if store.path not in paths and not claim(store.path, held):
            raise PuppetError(f"{store.path}: is open in another launch; close that first")
        paths.add(store.path)
        return store

    paths = {path}
    return claimed(up_to_date(claimed(whole_store(path))))


def claim_default(namespace: str, held: ExitStack) -> Path:
    """Locks the namespace's default project, or a numbered one if that is open elsewhere."""
    folder = user_folder("data")
    name = namespace.strip("/").replace("/", ".") or "puppet"
    paths = (folder / f"{name}{f'-{n}' if n > 1 else ''}.puppet" for n in count(1))
    return next(path for path in paths if claim(path, held))
