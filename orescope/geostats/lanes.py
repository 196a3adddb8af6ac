"""Eight floats that numba treats as one number.

The kriging kernels work on eight blocks or systems at a time. Left alone, LLVM does not vectorise
their short, dependent loops; with this type they read as scalar code and compile to vector
instructions on any processor. An array of shape (n, WIDTH) holds n such values.

Numba's cache does not notice edits to what a kernel takes from another file, such as this one:
after one, delete `__pycache__` here.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8
TAG_MASK = 2**24 - 1

# Inlined by LLVM, which is quicker at it than numba. Without numba's runtime such a helper cannot
# make arrays, and does not count references to them in inner loops.
_BARE: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
inlined = njit(forceinline=True, error_model="numpy", **_BARE)

Lanes = Any  # exists only inside compiled code

_REALS = ir.VectorType(ir.DoubleType(), WIDTH)
_SINGLES = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self, vector: Any) -> None:
        super().__init__(name=f"Lanes({vector.element})")
        self.vector = vector


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


_lanes, _singles = _LanesType(_REALS), _LanesType(_SINGLES)


def _precision(*kinds: Any) -> Any:
    return _singles if _singles in kinds else _lanes


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lower(function: Any, emit: Callable[..., Any], *kinds: Any) -> None:
    """Compile `function` with `emit`. A real stands for every lane; an array, for its rows."""

    def operand(context: Any, builder: Any, real: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            data = context.make_array(kind)(context, builder, value).data
            return builder.bitcast(data, _REALS.as_pointer())
        if isinstance(kind, types.Integer):
            return context.cast(builder, value, kind, types.int64)
        if isinstance(kind, types.Float):
            return _repeat(builder, context.cast(builder, value, kind, real))
        return value

    @lower_builtin(function, *kinds)
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        real = types.float32 if _singles in signature.args else types.float64
        result = emit(builder, *(operand(context, builder, real, *pair) for pair in pairs))
        return context.get_dummy_value() if signature.return_type == types.none else result


def _operation(returns: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM code into one that kernels can call, less the builder.

    By default it returns lanes of the precision that it is given.
    """

    def declare(emit: Callable[..., Any]) -> Any:
        type_callable(emit)(lambda _: lambda a, b=None, c=None, d=None: returns or _precision(a, b))
        _lower(emit, emit, types.VarArg(types.Any))
        return emit

    return declare


def _arithmetic(symbol: Any, instruction: str) -> None:
    pairs: list[Any] = [(_lanes, _lanes), (_lanes, types.float64), (_singles, _singles)]
    pairs += [(_singles, types.float32), (_singles, types.float64)]
    pairs += [(b, a) for a, b in pairs if a != b]
    type_callable(symbol)(lambda _: lambda a, b: _precision(a, b) if (a, b) in pairs else None)
    for pair in pairs:
        _lower(
            symbol, lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE), *pair
        )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _arithmetic(getattr(operator, _name), _instruction)
    _arithmetic(getattr(operator, f"i{_name}"), _instruction)


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    name = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, values, fastmath=("nnan", "nsz"))


@_operation()
def spread(builder: Any, value: Any) -> Any:
    return value


@_operation(_singles)
def single(builder: Any, value: Any) -> Any:
    """In float32, whose square roots take a third of the time."""
    return builder.fptrunc(value, _SINGLES)


@_operation(_lanes)
def double(builder: Any, value: Any) -> Any:
    return builder.fpext(value, _REALS)


@_operation()
def load(builder: Any, rows: Any, row: Any) -> Any:
    return builder.load(builder.gep(rows, [row]), align=8)


@_operation(types.none)
def store(builder: Any, rows: Any, row: Any, value: Any) -> None:
    builder.store(value, builder.gep(rows, [row]), align=8)


@_operation()
def sqrt(builder: Any, value: Any) -> Any:
    return _call(builder, "sqrt", value)


@_operation()
def floor(builder: Any, value: Any) -> Any:
    return _call(builder, "floor", value)


@_operation()
def absolute(builder: Any, value: Any) -> Any:
    return _call(builder, "fabs", value)


@_operation()
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation()
def minimum(builder: Any, a: Any, b: Any) -> Any:
    """As a comparison, it would compile to a masked store, which is very slow on AMD's chips."""
    return _call(builder, "minnum", a, b)


@_operation()
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "maxnum", a, b)


@_operation(types.int64)
def less_bits(builder: Any, a: Any, b: Any) -> Any:
    """Bit i is set where lane i of `a` is less than that of `b`."""
    bits = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


@_operation()
def tagged(builder: Any, value: Any, tag: Any) -> Any:
    """`value` with an index in its lowest bits, so that sorting values sorts their indices."""
    kept = builder.and_(builder.bitcast(value, _INTEGERS), _INTEGERS([~TAG_MASK] * WIDTH))
    return builder.bitcast(builder.or_(kept, _repeat(builder, tag)), _REALS)
