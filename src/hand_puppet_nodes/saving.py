"""Saving on a thread of its own, so that no frame waits for the disk."""

import threading
from collections.abc import Callable

from hand_puppet_nodes.errors import PuppetError

_PERIOD = 0.3  # seconds; with the write itself, well inside the second that a crash may cost


class Saver:
    """Calls `save` again and again. `problem` is why the last call failed, if it did."""

    def __init__(self, save: Callable[[], None]) -> None:
        self._save, self.problem = save, ""
        self._turn, self._stopping = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def save_now(self) -> None:
        with self._turn:
            try:
                self._save()
            except PuppetError as error:
                self.problem = str(error)
            except Exception as error:  # a fault of ours must not end saving without a word
                self.problem = f"Saving failed: {error!r}"
            else:
                self.problem = ""

    def stop(self) -> None:
        """After one last save."""
        self._stopping.set()
        self._thread.join()
        self.save_now()

    def _run(self) -> None:
        while not self._stopping.wait(_PERIOD):
            self.save_now()
