"""Processor instructions for Numba: arithmetic on a SIMD register of float32, and bit counts.

Numba vectorises simple loops by itself, but not ones that keep several running sums or an
arg-max in registers. These functions are callable only from compiled code.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_compiled: Callable[..., Callable[..., Any]] = intrinsic  # Callers omit the first argument.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def aligned_zeros(*shape: int) -> np.ndarray:
    """float32 zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


VECTOR = Vector()
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(function: Callable, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: VECTOR if a == b == VECTOR else None)
    lower_builtin(function, VECTOR, VECTOR)(
        # "contract" lets a product and a sum fuse into one instruction.
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    index = [
        context.cast(builder, value, index_kind, types.intp)
        for value, index_kind in zip(
            cgutils.unpack_tuple(builder, arguments[1]), index_kinds, strict=True
        )
    ]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@_compiled
def load(_: Any, array: Any, index: Any) -> Any:
    """The WIDTH values that start at array[index]. The index is a tuple, and is not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return VECTOR(array, index), emit


@_compiled
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, index, VECTOR), emit


@_compiled
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return VECTOR(types.float32), emit


@_compiled
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a < b else otherwise`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return VECTOR(VECTOR, VECTOR, VECTOR, VECTOR), emit


@_compiled
def interleave(_: Any, a: Any, b: Any) -> Any:
    """a0 b0 a1 b1 ..., as two registers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        order = [lane + side for lane in range(WIDTH) for side in (0, WIDTH)]
        halves = [
            builder.shuffle_vector(*arguments, _INDICES(half))
            for half in (order[:WIDTH], order[WIDTH:])
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(VECTOR, 2)(VECTOR, VECTOR), emit


@_compiled
def largest(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [_VECTOR])
        name = f"llvm.vector.reduce.fmax.v{WIDTH}f32"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, arguments, fastmath=["nnan"])

    return types.float32(VECTOR), emit


@_compiled
def count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(*arguments)


@_compiled
def trailing_zeros(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.cttz(*arguments, cgutils.false_bit)
