"""Sets of up to 64 things as one machine word."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from agqbench.support.compiled import subkernel

# numba turns a mix of signed and unsigned integers into floats, and checks every signed index for
# being negative. Hot loops therefore count in unsigned integers.
unsigned: Any = np.uint64
signed: Any = np.int64
ZERO, ONE, TWO, SIX, WORD = map(unsigned, (0, 1, 2, 6, 64))


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.uint64(types.uint64), emit


@subkernel
def bit(position: Any) -> Any:
    """The word with only the bit for `position`, modulo 64."""
    return ONE << (position & (WORD - ONE))
