"""Products of small float32 matrices, within compiled code.

BLAS first copies both matrices into its own layout, which at these sizes takes about as long as the
product, and LLVM does not vectorise such short loops by itself.

Numba's cache does not notice edits to this file in the kernels that call it: after one, delete
`__pycache__` here.
"""

import itertools
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..kernels import kernel

BLOCK = 8  # values in a vector register

_VECTOR = ir.VectorType(ir.FloatType(), BLOCK)
_FUSE = ("contract",)


def _columns(tall: int, wide: int) -> Any:
    """`product` for `wide` vectors of columns from a `first` one, `tall` rows at a time.

    Their sums stay in registers, and there must be eight or more to keep the processor busy.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        matrices = [
            (kind, context.make_array(kind)(context, builder, value))
            for kind, value in zip(signature.args[:3], values, strict=False)
        ]
        result, left, right = matrices
        first, is_added, floor = values[3:]
        height, depth = (builder.extract_value(each[1].shape, 0) for each in (result, right))
        index = height.type

        def at(matrix: Any, row: Any, column: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, matrix[0], matrix[1], (row, column))

        def vectors(matrix: Any, row: Any) -> list[Any]:
            start = builder.bitcast(at(matrix, row, first), _VECTOR.as_pointer())
            return [builder.gep(start, [index(each)]) for each in range(wide)]

        def repeated(value: Any) -> Any:
            one = builder.insert_element(_VECTOR(None), value, index(0))
            return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), BLOCK)(None))

        with cgutils.for_range_slice(builder, index(0), height, index(tall)) as (top, _):
            rows = [builder.add(top, index(each)) for each in range(tall)]
            places = [place for row in rows for place in vectors(result, row)]
            sums = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in places]
            with builder.if_then(is_added):
                for place, total in zip(places, sums, strict=True):
                    builder.store(builder.load(place, align=4), total)
            with cgutils.for_range(builder, depth) as loop:
                across = [builder.load(each, align=4) for each in vectors(right, loop.index)]
                down = [repeated(builder.load(at(left, row, loop.index))) for row in rows]
                for pair, total in zip(itertools.product(down, across), sums, strict=True):
                    term = builder.fmul(*pair, flags=_FUSE)
                    builder.store(builder.fadd(builder.load(total), term, flags=_FUSE), total)
            for place, total in zip(places, sums, strict=True):
                value, least = builder.load(total), repeated(floor)
                is_low = builder.fcmp_ordered(">", least, value)
                builder.store(builder.select(is_low, least, value), place, align=4)
        return context.get_dummy_value()

    def typed(
        _: Any, result: Any, left: Any, right: Any, first: Any, added: Any, floor: Any
    ) -> Any:
        return types.none(result, left, right, types.intp, types.boolean, types.float32), emit

    return intrinsic(typed)


_one, _two, _three = _columns(8, 1), _columns(4, 2), _columns(4, 3)


@kernel
def product(
    result: np.ndarray, left: np.ndarray, right: np.ndarray, is_added: bool, floor: float
) -> None:
    """Set `result` to `left @ right`, or add that to it, with no value under `floor`.

    The result's sides are multiples of `BLOCK`. Only `left` may be transposed, and it may have
    more columns than `right` has rows. Nothing checks this.
    """
    first = 0
    while first < result.shape[1]:
        rest = (result.shape[1] - first) // BLOCK
        if rest == 1:
            _one(result, left, right, first, is_added, floor)
            first += BLOCK
        elif rest in (2, 4):
            _two(result, left, right, first, is_added, floor)
            first += 2 * BLOCK
        else:
            _three(result, left, right, first, is_added, floor)
            first += 3 * BLOCK
