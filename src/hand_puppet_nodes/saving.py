"""Saving on a thread of its own, so that no frame waits for the disk."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from hand_puppet_nodes.errors import PuppetError

_PERIOD = 0.3  # seconds; with the write itself, well inside the second that a crash may cost


class Saver:
    """Calls `save` every 0.3 s, or when woken. `problem` is why the last call failed, if it did."""

    def __init__(self, save: Callable[[], None]) -> None:
        self._save, self.problem = save, ""
        self.lock = threading.RLock()  # no save begins while another thread holds it
        self._woken, self._stopping = threading.Event(), False
        self._waiting: deque[Future[None]] = deque()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def saved(self) -> Future[None]:
        """A future that is done when a save that began after this call has ended."""
        self._waiting.append(future := Future[None]())
        self.wake()
        return future

    def save_now(self) -> None:
        with self.lock:
            waiting = [self._waiting.popleft() for _ in range(len(self._waiting))]
            try:
                self._save()
            except PuppetError as error:
                self.problem = str(error)
            except Exception as error:  # a fault of ours must not end saving without a word
                self.problem = f"Saving failed: {error!r}"
            else:
                self.problem = ""
            for future in waiting:
                if self.problem:
                    future.set_exception(PuppetError(f"it is done, but not saved: {self.problem}"))
                else:
                    future.set_result(None)

    def stop(self) -> None:
        """Ends the thread, and saves one last time."""
        self._stopping = True
        self.wake()
        self._thread.join()
        self.save_now()

    def _run(self) -> None:
        while not self._stopping:
            self._woken.wait(_PERIOD)
            self._woken.clear()
            self.save_now()
