"""Typed access to numba."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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

# Less generated code, which shortens the first start and the memory that it keeps.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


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


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """numba's own imports all of its compiler and scipy before it loads, which takes a second."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F) -> F:
    """Compiled at its first call, and cached on disk."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    compiled._cache = _QuickCache(function)
    return cast(F, compiled)


def portable(function: F) -> F:
    """Plain Python when called from Python, machine code when called from a kernel."""
    return cast(F, register_jitable(**_OPTIONS, no_cpython_wrapper=True)(function))


def in_kernels(replacement: Callable[..., Any]) -> Callable[[F], F]:
    """For a function that numba cannot compile: what kernels run in its place."""

    def register(function: F) -> F:
        overload(function, strict=False)(lambda *_: replacement)
        return function

    return register
