"""Processor instructions for Numba: arithmetic on a SIMD register, and bit counts.

Numba vectorises simple loops by itself, but not ones that keep several running sums or an
arg-max in registers. A register holds WIDTH float32 or twice as many uint16. LLVM chooses the
instructions, so the same code serves any processor. These functions are for compiled code only.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_compiled: Callable[..., Callable[..., Any]] = intrinsic  # Callers omit the first argument.
_FEATURES = getattr(config, "CPU_FEATURES", None) or codegen.get_host_cpu_features()
WIDTH = 16 if "+avx512f" in _FEATURES else 8
HIDDEN = np.int32(-1).view(np.float32)  # a tag that makes any number NaN


# For a kernel that allocates nothing. Counting references to its arrays could double its time.
kernel: Any = njit(error_model="numpy", forceinline=True, _nrt=False)  # type: ignore[call-overload]


def padded(length: int) -> int:
    return -(-length // WIDTH) * WIDTH


def aligned_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):
    def __init__(self, name: str) -> None:
        super().__init__(name)

    @property
    def register(self) -> Any:
        if self.name == "Floats":
            return ir.VectorType(ir.FloatType(), WIDTH)
        return ir.VectorType(ir.IntType(16), 2 * WIDTH)


FLOATS, SHORTS = Vector("Floats"), Vector("Shorts")
_WORDS = ir.VectorType(ir.IntType(32), WIDTH)
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.register))


def _holding(kind: Any) -> Vector:
    return SHORTS if kind == types.uint16 else FLOATS


def _define(function: Callable, instruction: str) -> None:
    def emit(_: Any, builder: Any, signature: Any, pair: Any) -> Any:
        if signature.return_type == SHORTS:
            return getattr(builder, instruction)(*pair)
        # "contract" lets a product and a sum fuse into one instruction.
        return getattr(builder, f"f{instruction}")(*pair, flags=["contract"])

    type_callable(function)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(function, Vector, Vector)(emit)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")


def _address(context: Any, builder: Any, signature: Any, arguments: Any, at: int = 1) -> Any:
    kind, index_kinds = signature.args[0], signature.args[at]
    array = context.make_array(kind)(context, builder, arguments[0])
    index = [
        context.cast(builder, value, index_kind, types.intp)
        for value, index_kind in zip(
            cgutils.unpack_tuple(builder, arguments[at]), index_kinds, strict=True
        )
    ]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, _holding(kind.dtype).register.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_WORDS.element, len(lanes))(lanes))


@_compiled
def load(_: Any, array: Any, index: Any) -> Any:
    """The register that starts at array[index]. The index is a tuple, and is not checked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=2)

    return _holding(array.dtype)(array, index), emit


@_compiled
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)

    return types.void(array, index, _holding(array.dtype)), emit


@_compiled
def spread(_: Any, number: Any) -> Any:
    """One number in every lane: a uint16 as it is, and any other as float32."""
    kind = _holding(number)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(kind.register(None), arguments[0], _WORDS.element(0))
        return _shuffle(builder, first, first, [0] * kind.register.count)

    return kind(number if kind == SHORTS else types.float32), emit


@_compiled
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a < b else otherwise`. NaN is neither less nor more than anything."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.icmp_unsigned if a == SHORTS else builder.fcmp_ordered
        return builder.select(compare("<", *arguments[:2]), *arguments[2:])

    return a(a, a, a, a), emit


@njit(inline="always")
def lesser(a: Any, b: Any) -> Any:
    return if_less(a, b, a, b)


@njit(inline="always")
def greater(a: Any, b: Any) -> Any:
    return if_less(b, a, a, b)


@_compiled
def as_floats(_: Any, shorts: Any, half: Any) -> Any:
    """The lower (0) or upper (1) half of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = [half.literal_value * WIDTH + lane for lane in range(WIDTH)]
        return builder.uitofp(_shuffle(builder, arguments[0], arguments[0], lanes), FLOATS.register)

    return (FLOATS(SHORTS, half), emit) if isinstance(half, types.IntegerLiteral) else None


@_compiled
def in_order(_: Any, a: Any, b: Any) -> Any:
    """The lesser and the greater, of which one is not negative. As integers they compare faster."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pair = [builder.bitcast(own, _WORDS) for own in arguments]
        less = builder.icmp_signed("<", *pair)
        both = [builder.select(less, *own) for own in (pair, pair[::-1])]
        floats = [builder.bitcast(own, FLOATS.register) for own in both]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(FLOATS, 2)(FLOATS, FLOATS), emit


@_compiled
def transpose(_: Any, array: Any, index: Any, to_index: Any) -> Any:
    """Copy the WIDTH registers that start at array[index], with rows as columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = (_address(context, builder, signature, arguments, at) for at in (1, 2))
        steps = [[_WORDS.element(row)] for row in range(WIDTH)]
        rows = [builder.load(builder.gep(source, step), align=4) for step in steps]
        mixed = [lane + side for lane in range(WIDTH) for side in (0, WIDTH)]
        for _ in range(WIDTH.bit_length() - 1):  # so many riffles transpose a square
            pairs = zip(rows[: WIDTH // 2], rows[WIDTH // 2 :], strict=True)
            rows = [
                _shuffle(builder, *own, mixed[at : at + WIDTH])
                for own in pairs
                for at in (0, WIDTH)
            ]
        for row, step in zip(rows, steps, strict=True):
            builder.store(row, builder.gep(target, step), align=4)

    return types.void(array, index, to_index), emit


def _reduction(operation: str, *start: float) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = [*map(ir.FloatType(), start), *arguments]
        kind = ir.FunctionType(ir.FloatType(), [own.type for own in given])
        name = f"llvm.vector.reduce.{operation}.v{WIDTH}f32"
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(reduce, given, fastmath=["nnan", "reassoc"])

    return types.float32(FLOATS), emit


@_compiled
def largest(_: Any, vector: Any) -> Any:
    return _reduction("fmax")


@_compiled
def added_up(_: Any, vector: Any) -> Any:
    return _reduction("fadd", -0.0)


@_compiled
def tagged(_: Any, numbers: Any, kept: Any, tags: Any) -> Any:
    """Bitwise, numbers & kept | tags. With its place in its last bits, a maximum names itself."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = [builder.bitcast(own, _WORDS) for own in arguments]
        return builder.bitcast(builder.or_(builder.and_(*words[:2]), words[2]), FLOATS.register)

    return FLOATS(FLOATS, FLOATS, FLOATS), emit


@_compiled
def _as_exponent(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shifted = builder.shl(builder.bitcast(arguments[0], _WORDS), _WORDS([23] * WIDTH))
        return builder.bitcast(shifted, FLOATS.register)

    return FLOATS(FLOATS), emit


@njit(inline="always")
def exp(x: Any) -> Any:
    """To 3e-7 of the result, for x below 88. Numba's own works on one number at a time."""
    x = greater(x, spread(-80))
    rounding = spread(1.5 * 2**23 + 127)  # leaves a whole number and the bias in the last bits
    whole = x * spread(1 / math.log(2)) + rounding
    rest = x - (whole - rounding) * spread(math.log(2))
    series = rest * spread(1 / 720) + spread(1 / 120)
    series = (series * rest + spread(1 / 24)) * rest + spread(1 / 6)
    series = ((series * rest + spread(1 / 2)) * rest + spread(1)) * rest + spread(1)
    return series * _as_exponent(whole)


@_compiled
def count_bits(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.ctpop(*arguments)


@_compiled
def trailing_zeros(_: Any, word: Any) -> Any:
    return word(word), lambda _, builder, __, arguments: builder.cttz(*arguments, cgutils.false_bit)
