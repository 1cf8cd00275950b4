"""Typed access to numba."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Record = Any  # one element, or an array, of a structured dtype
Ask = Callable[[str, str, object], Future[None]]  # of a module, a kernel in it, and a signature

# Less generated code, which shortens the first start and the memory that it keeps.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_MOST_UNCOMPILED = 10_000  # numbers in an array
_ELSEWHERE: list[Ask] = []
_THREAD = threading.local()


@contextmanager
def explaining_delay() -> Iterator[None]:
    """Tell someone at a terminal why the first start is slow."""
    notice = "Compiling the solver. This takes about a minute, and happens once."
    timer = threading.Timer(4.0, print, [notice], {"file": sys.stderr})
    if sys.stderr.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextmanager
def compiling_elsewhere(ask: Ask) -> Iterator[None]:
    """Meanwhile, a kernel that is not cached runs as plain Python until `ask` has had it cached.

    That is some thirty times slower, so one that is given much data is compiled at once instead.
    """
    _ELSEWHERE.append(ask)
    try:
        yield
    finally:
        _ELSEWHERE.remove(ask)


class _UncachedError(Exception):
    pass


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba's own imports all of its compiler and scipy before it loads, which takes a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        found = None
        with self._guard_against_spurious_io_errors():
            try:
                found = self._load_overload(signature, context)
            except (AttributeError, ImportError, EOFError, UnpicklingError):
                self.flush()  # pip leaves an earlier release's behind, whose types may have gone
        if found is None and getattr(_THREAD, "only_loads", False):
            raise _UncachedError(signature)
        return found


def kernel(function: F) -> F:
    """Compiled at its first call, and cached on disk."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    compiled._cache, compile_now = _QuickCache(function), compiled._compile_for_args
    plain = np.errstate(all="ignore")(function)
    asked: dict[object, Future[None]] = {}  # by signature

    def choose(*arguments: object) -> Any:
        """numba runs what this gives, while it has no machine code for such arguments."""
        if not _ELSEWHERE or _size(arguments) > _MOST_UNCOMPILED:
            return compile_now(*arguments)
        if not all(work.done() for work in asked.values()):
            return plain
        try:
            _THREAD.only_loads = True
            return compile_now(*arguments)
        except _UncachedError as error:
            if (signature := error.args[0]) not in asked:
                asked[signature] = _ELSEWHERE[-1](function.__module__, function.__name__, signature)
                return plain
        finally:
            _THREAD.only_loads = False
        return compile_now(*arguments)

    compiled._compile_for_args = choose
    return cast(F, compiled)


def _size(arguments: tuple[object, ...]) -> int:
    """Of the largest array among them. One inside a tuple is a table, and is not gone through."""
    return max((one.size for one in arguments if isinstance(one, np.ndarray)), default=0)


def portable(function: F) -> F:
    """Plain Python when called from Python, machine code when called from a kernel."""
    return cast(F, register_jitable(**_OPTIONS, no_cpython_wrapper=True)(function))


def in_kernels(replacement: Callable[..., Any]) -> Callable[[F], F]:
    """For a function that numba cannot compile: what kernels run in its place."""

    def register(function: F) -> F:
        overload(function, strict=False)(lambda *_: replacement)
        return function

    return register
