"""Sets of up to 64 things as one machine word."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from agqbench.support.arrays import Ints
from agqbench.support.compiled import SUBKERNEL_OPTIONS, Function, subkernel

# numba turns a mix of signed and unsigned integers into floats, and checks every signed index for
# being negative. Hot loops therefore count in unsigned integers.
unsigned: Any = np.uint64
signed: Any = np.int64
_intrinsic: Callable[[Any], Any] = intrinsic
ZERO, ONE, TWO, SIX, WORD = map(unsigned, (0, 1, 2, 6, 64))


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


@subkernel
def bits_at(words: Ints, start: Any, count: Any) -> Any:
    """From 1 to 64 bits of a longer set, which has a word to spare."""
    word, offset = start >> SIX, start & (WORD - ONE)
    bits = (words[word] >> offset) | (words[word + ONE] << ONE << (WORD - ONE - offset))
    return bits & (~ZERO >> (WORD - count))


def _nonzero_items(bits: int) -> Any:
    """Compiles to a few vector instructions."""

    def typed(context: Any, array: Any, start: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = context.make_array(array)(context, builder, arguments[0]).data
            zeros = ir.Constant(ir.VectorType(ir.IntType(bits), 64), None)
            items = builder.bitcast(builder.gep(first, [arguments[1]]), zeros.type.as_pointer())
            is_set = builder.icmp_unsigned("!=", builder.load(items, align=1), zeros)
            return builder.bitcast(is_set, ir.IntType(64))

        return types.uint64(array, types.uint64), emit

    return _intrinsic(typed)


set_flags = _nonzero_items(8)
"""For 64 bytes from `array[start]` on: a bit for each that is not zero."""
filled_pairs = _nonzero_items(64)
"""The same for 64 pairs of 32-bit counts."""


def by_weight_type(for_integers: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile a function, but `for_integers` instead where its last argument is an integer."""

    def register(for_fractions: Any) -> Any:
        @overload(for_fractions, jit_options=SUBKERNEL_OPTIONS, strict=False)
        def choose(*arguments: Any) -> Any:
            return for_integers if isinstance(arguments[-1], types.Integer) else for_fractions

        return for_fractions

    return register
