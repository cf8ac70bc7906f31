"""Sets of up to 64 things as one machine word."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from agqbench.support.compiled import SUBKERNEL_OPTIONS, Function, subkernel

# numba turns a mix of signed and unsigned integers into floats, and checks every signed index for
# being negative. Hot loops therefore count in unsigned integers.
unsigned: Any = np.uint64
signed: Any = np.int64
_intrinsic: Callable[[Any], Any] = intrinsic
ZERO, ONE, TWO, SIX, BYTE, WORD = map(unsigned, (0, 1, 2, 6, 8, 64))


@_intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.uint64(types.uint64), emit


@_intrinsic
def lower(context: Any, first: Any, second: Any) -> Any:
    """`min` of two numbers as one instruction, where `min` itself would branch."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        minimum = builder.module.declare_intrinsic(
            "llvm.minnum", [kind], ir.FunctionType(kind, [kind, kind])
        )
        return builder.call(minimum, arguments, fastmath=("nnan", "nsz"))

    return types.float64(types.float64, types.float64), emit


@subkernel
def bit(position: Any) -> Any:
    """The word with only the bit for `position`, modulo 64."""
    return ONE << (position & (WORD - ONE))


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, start: Any, vector: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, vector.as_pointer())


def _nonzero_items(bits: int, count: int) -> Any:
    """Compiles to a few vector instructions."""
    vector = ir.VectorType(ir.IntType(bits), count)

    def typed(context: Any, array: Any, start: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            items = _vector_at(context, builder, array, arguments[0], arguments[1], vector)
            is_set = builder.icmp_unsigned("!=", builder.load(items, align=1), vector(None))
            return builder.zext(builder.bitcast(is_set, ir.IntType(count)), ir.IntType(64))

        return types.uint64(array, types.uint64), emit

    return _intrinsic(typed)


set_flags = _nonzero_items(8, 64)
"""For 64 bytes from `array[start]` on: a bit for each that is not zero."""
filled_pairs = _nonzero_items(64, 8)
"""The same for 8 pairs of 32-bit counts."""


@_intrinsic
def copy_eight(context: Any, target: Any, at: Any, source: Any, start: Any, added: Any) -> Any:
    """`target[at : at + 8] = source[start : start + 8] + added`, for 32-bit numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), 8)
        to = _vector_at(context, builder, target, arguments[0], arguments[1], vector)
        of = _vector_at(context, builder, source, arguments[2], arguments[3], vector)
        first = builder.insert_element(vector(None), arguments[4], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(first, first, vector(None))
        builder.store(builder.add(builder.load(of, align=4), everywhere), to, align=4)

    return types.void(target, types.uint64, source, types.uint64, types.uint32), emit


@_intrinsic
def pick(context: Any, condition: Any, first: Any, second: Any) -> Any:
    """`first if condition else second` without a jump."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        picked = builder.select(*arguments)
        picked.set_metadata("unpredictable", builder.module.add_metadata([]))
        return picked

    return first(types.boolean, first, first), emit


def by_weight_type(for_integers: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile a function, but `for_integers` instead where its last argument is an integer."""

    def register(for_fractions: Any) -> Any:
        @overload(for_fractions, jit_options=SUBKERNEL_OPTIONS, strict=False)
        def choose(*arguments: Any) -> Any:
            return for_integers if isinstance(arguments[-1], types.Integer) else for_fractions

        return for_fractions

    return register
