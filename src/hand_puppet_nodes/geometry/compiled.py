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
    """While this is open, a kernel runs as plain Python until `ask` has had it compiled.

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
    """A cache that loads a kernel without importing numba's compiler, which takes a second."""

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


def allocates_nothing(function: F) -> F:
    """Goes under `@kernel` or `@portable`, on a function that neither makes nor returns an array.

    It and all that it calls are then compiled without reference counts. Those are atomic, and take
    most of the time of a loop that passes rows about.
    """
    vars(function)["options"] = _options(function) | {"_nrt": False}
    return function


def fast_math(function: F) -> F:
    """Goes under `@kernel` or `@portable`, where the last bit of a result does not matter.

    Products may then be fused with sums, and divisions turned into products.
    """
    vars(function)["options"] = _options(function) | {"fastmath": {"contract", "arcp", "nsz"}}
    return function


def inlines_calls(function: F) -> F:
    """Goes under `@kernel` or `@portable`. All that it calls is then compiled into it.

    That spares copying the arguments of each call, but takes longer to compile.
    """
    vars(function)["options"] = _options(function) | {"forceinline": True}
    return function


def _options(function: Callable[..., Any]) -> dict[str, Any]:
    return getattr(function, "options", _OPTIONS)


def kernel(function: F) -> F:
    """Has a function compiled at its first call, and cached on disk."""
    compiled: Any = numba.njit(**_options(function))(function)
    compiled._cache, compile_now = _QuickCache(function), compiled._compile_for_args
    plain = np.errstate(all="ignore")(function)
    asked: dict[object, Future[None]] = {}  # by signature

    def choose(*arguments: object) -> Any:
        """The function that numba is to run, while it has no machine code for such arguments."""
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
    """The size of the largest array among the arguments. One inside a tuple is not counted."""
    return max((one.size for one in arguments if isinstance(one, np.ndarray)), default=0)


def portable(function: F) -> F:
    """Makes a function callable from kernels, as machine code. From Python it stays Python."""
    return cast(F, register_jitable(**_options(function), no_cpython_wrapper=True)(function))


def in_kernels(replacement: Callable[..., Any]) -> Callable[[F], F]:
    """Gives a function that numba cannot compile a `replacement`, which kernels run instead."""

    def register(function: F) -> F:
        overload(function, strict=False)(lambda *_: replacement)
        return function

    return register
