"""Four numbers that a kernel works on as one, with the processor's vector instructions (SIMD).

Lanes take `+`, `-`, `*`, `/` and `abs`, with each other or with plain numbers. So the functions of
vectors.py and quaternions.py that have no branch work on tuples of lanes too, and give exactly the
same results. In Python, lanes are a numpy array.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from hand_puppet_nodes.geometry.compiled import F, Floats, portable

Lanes = Any
Rows = tuple[int, int, int, int]  # of a table, such as frames: one for each lane

LANES = 4

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_PLACES = [ir.IntType(32)(lane) for lane in range(LANES)]


class _Type(types.Type):  # type: ignore[misc]
    """Lanes, as numba knows them."""


_LANES = _Type("Lanes")
_TABLE = types.Array(types.float64, 2, "C")

register_model(_Type)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _joined(builder: Any, *numbers: Any) -> Any:
    vector = _VECTOR(ir.Undefined)
    for number, place in zip(numbers, _PLACES, strict=True):
        vector = builder.insert_element(vector, number, place)
    return vector


def _spread(context: Any, builder: Any, kind: Any, _: Any, number: Any) -> Any:
    return _joined(builder, *[context.cast(builder, number, kind, types.float64)] * LANES)


def _split(builder: Any, vector: Any) -> Any:
    return cgutils.pack_array(builder, [builder.extract_element(vector, at) for at in _PLACES])


def _row(builder: Any, rows: Any, row: Any) -> Any:
    data = builder.extract_value(rows, 4)  # of numba's array structure
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


def _built_in(name: str) -> Callable[..., Any]:
    def call(builder: Any, vector: Any) -> Any:
        kind, full_name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{LANES}f64"
        function = cgutils.get_or_insert_function(builder.module, kind, full_name)
        return builder.call(function, [vector])

    return call


def _compiled_as(
    signature: Any, emit: Callable[..., Any], shared: bool = False
) -> Callable[[F], F]:
    """Has kernels `emit` instructions for a function. A `shared` one also serves other types."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: tuple[Any, ...], _: object) -> Any:
            fits = len(given) == len(signature.args) and all(
                one == wanted or (isinstance(one, types.Number) and wanted != _TABLE)
                for one, wanted in zip(given, signature.args, strict=True)
            )
            return signature if fits and (_LANES in given or not shared) else None

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        result = emit(builder, *arguments)
        return context.get_dummy_value() if signature.return_type == types.none else result

    def register(function: F) -> F:
        Template.key = function
        infer_global(function, types.Function(Template))
        lower_builtin(function, *signature.args)(lower)
        return function

    return register


lower_cast(types.Number, _Type)(_spread)
for _function, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    _compiled_as(_LANES(_LANES, _LANES), _emit, shared=True)(_function)
_compiled_as(_LANES(_LANES), ir.IRBuilder.fneg, shared=True)(operator.neg)
_compiled_as(_LANES(_LANES), _built_in("fabs"), shared=True)(abs)


@_compiled_as(_LANES(*[types.float64] * LANES), _joined)
def lanes(a: float, b: float, c: float, d: float) -> Lanes:
    return np.array([a, b, c, d], float)


@_compiled_as(_LANES(_LANES), lambda _, vector: vector)
def spread(number: float) -> Lanes:
    """The same number in every lane."""
    return np.full(LANES, number, float)


@_compiled_as(types.UniTuple(types.float64, LANES)(_LANES), _split)
def numbers(values: Lanes) -> tuple[float, float, float, float]:
    a, b, c, d = values
    return a, b, c, d


@_compiled_as(_LANES(_TABLE, types.intp), lambda b, *row: b.load(_row(b, *row), align=8))
def load(rows: Floats, row: int) -> Lanes:
    """A row of a contiguous (n, LANES) float64 array, counted from its start."""
    return rows[row].copy()


@_compiled_as(
    types.none(_TABLE, types.intp, _LANES),
    lambda builder, rows, row, vector: builder.store(vector, _row(builder, rows, row), align=8),
)
def store(rows: Floats, row: int, values: Lanes) -> None:
    rows[row] = values


@_compiled_as(_LANES(_LANES), _built_in("sqrt"))
def root(values: Lanes) -> Lanes:
    return np.sqrt(values)


@_compiled_as(
    _LANES(*[_LANES] * 4),
    lambda builder, a, b, *choices: builder.select(builder.fcmp_ordered(">", a, b), *choices),
)
def if_above(a: Lanes, b: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    """In each lane, `then if a > b else otherwise`."""
    return np.where(np.broadcast_to(a > b, LANES), then, otherwise)


@portable
def greater(a: Lanes, b: Lanes) -> Lanes:
    return if_above(b, a, b, a)


@portable
def lesser(a: Lanes, b: Lanes) -> Lanes:
    return if_above(a, b, b, a)


@portable
def greatest(values: Lanes) -> float:
    a, b, c, d = numbers(values)
    return max(a, b, c, d)


@portable
def load_three(rows: Floats, first: int) -> tuple[Lanes, Lanes, Lanes]:
    return load(rows, first), load(rows, first + 1), load(rows, first + 2)


@portable
def store_three(rows: Floats, first: int, values: tuple[Lanes, Lanes, Lanes]) -> None:
    store(rows, first, values[0])
    store(rows, first + 1, values[1])
    store(rows, first + 2, values[2])


@portable
def rows_from(first: int, step: int, last: int) -> Rows:
    """Evenly spaced rows. Any that would be past the `last` repeats it."""
    return first, min(first + step, last), min(first + 2 * step, last), min(first + 3 * step, last)


@portable
def across(table: Floats, rows: Rows, item: int, column: int) -> Lanes:
    """One entry of a (rows, items, columns) table, in each of these rows."""
    a, b, c, d = table[rows[0]], table[rows[1]], table[rows[2]], table[rows[3]]
    return lanes(a[item, column], b[item, column], c[item, column], d[item, column])


@portable
def three_across(table: Floats, rows: Rows, item: int, first: int) -> tuple[Lanes, Lanes, Lanes]:
    x, y = across(table, rows, item, first), across(table, rows, item, first + 1)
    return x, y, across(table, rows, item, first + 2)
