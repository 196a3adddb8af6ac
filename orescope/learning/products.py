"""Products of small float32 matrices, within compiled code.

BLAS first copies both matrices into its own layout, which at these sizes takes about as long as the
product, and LLVM does not vectorise such short loops by itself.

Numba's cache does not notice edits to this file in the kernels that call it: after one, delete
`__pycache__` here.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..kernels import kernel

BLOCK = 8  # rows and columns of the result that are summed at once, in vector registers

_ROW = ir.VectorType(ir.FloatType(), BLOCK)
_FUSE = ("contract",)


@kernel
def product(
    result: np.ndarray, left: np.ndarray, right: np.ndarray, is_added: bool, floor: float
) -> None:
    """Set `result` to `left @ right`, or add that to it, with no value under `floor`.

    The result's sides are multiples of `BLOCK`. Only `left` may be transposed, and it may have
    more columns than `right` has rows.
    """
    for row in range(0, result.shape[0], BLOCK):
        for column in range(0, result.shape[1], BLOCK):
            _block(result, left, right, row, column, len(right), is_added, np.float32(floor))  # type: ignore[call-arg]


@intrinsic
def _block(
    _: Any,
    result: Any,
    left: Any,
    right: Any,
    row: Any,
    column: Any,
    depth: Any,
    added: Any,
    floor: Any,
) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        top, first, count, is_added, lowest = values[3:]

        def address(matrix: int, *indices: Any) -> Any:
            kind = signature.args[matrix]
            array = context.make_array(kind)(context, builder, values[matrix])
            return cgutils.get_item_pointer(context, builder, kind, array, indices)

        def vector_at(matrix: int, index: Any) -> Any:
            return builder.bitcast(address(matrix, index, first), _ROW.as_pointer())

        def repeated(value: Any) -> Any:
            one = builder.insert_element(_ROW(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), BLOCK)(None))

        rows = [builder.add(top, top.type(each)) for each in range(BLOCK)]
        sums = [cgutils.alloca_once_value(builder, _ROW(None)) for _ in rows]
        with builder.if_then(is_added):
            for index, total in zip(rows, sums, strict=True):
                builder.store(builder.load(vector_at(0, index), align=4), total)
        with cgutils.for_range(builder, count) as loop:
            factors = builder.load(vector_at(2, loop.index), align=4)
            for index, total in zip(rows, sums, strict=True):
                factor = repeated(builder.load(address(1, index, loop.index)))
                term = builder.fmul(factor, factors, flags=_FUSE)
                builder.store(builder.fadd(builder.load(total), term, flags=_FUSE), total)
        for index, total in zip(rows, sums, strict=True):
            value, least = builder.load(total), repeated(lowest)
            value = builder.select(builder.fcmp_ordered(">", least, value), least, value)
            builder.store(value, vector_at(0, index), align=4)
        return context.get_dummy_value()

    return types.none(result, left, right, row, column, depth, added, floor), emit
