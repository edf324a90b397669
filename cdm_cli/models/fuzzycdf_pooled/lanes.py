"""`Lanes`: sixteen float32 numbers that kernels treat as one, whatever vector width the processor has.

Arithmetic works on lanes and mixes them with plain numbers. The compiler's own vectoriser needs long loops,
and would leave an item with a dozen answers, or a class of 30, to scalar code.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from cdm_cli.models.compiled import kernel
from cdm_cli.models.sampling.fast_math import INLINE

WIDTH = 16
Lanes = Any  # exists only inside kernels
intrinsic: Any = extending.intrinsic  # its own annotation counts the typing context as an argument

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT, WIDTH)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def padded(count: Any) -> Any:
    """Rounded up to whole lanes."""
    return -(-count // WIDTH) * WIDTH


def zeros(shape: Any) -> np.ndarray:
    """A float32 array that starts on a cache line, so that no load of lanes straddles two."""
    size = int(np.prod(shape))
    roomy = np.zeros(size + WIDTH, np.float32)
    start = -roomy.ctypes.data // roomy.itemsize % WIDTH
    return roomy[start : start + size].reshape(shape)


def _as_lanes(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    def widen(kind: Any, value: Any) -> Any:
        number = context.cast(builder, value, kind, types.float32)
        first = builder.insert_element(_FLOATS(None), number, _INT(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    pairs = zip(signature.args, values, strict=True)
    return [value if kind == _LANES else widen(kind, value) for kind, value in pairs]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _as_lanes(context, builder, signature, values)
        return getattr(builder, instruction)(*operands, flags=("contract",))

    type_callable(function)(lambda _: lambda left, right: _LANES if _LANES in (left, right) else None)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, *call: build(builder, *_as_lanes(context, builder, *call))


def _llvm(builder: Any, name: str, result: Any, *values: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, values, **options)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of `array[index]`, the call's first two arguments. The index is a number or a tuple of numbers."""
    kind, index_kind = signature.args[:2]
    is_tuple = isinstance(index_kind, types.BaseTuple)
    parts = zip(cgutils.unpack_tuple(builder, values[1]), index_kind, strict=True) if is_tuple else None
    index = [context.cast(builder, *part, types.intp) for part in parts or [(values[1], index_kind)]]
    array = context.make_array(kind)(context, builder, values[0])
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Of `array[base + offsets[row]]`, the call's first four arguments."""
    base = _address(context, builder, signature, values)
    offsets = context.make_array(signature.args[2])(context, builder, values[2]).data
    row = builder.gep(offsets, [builder.mul(values[3], values[3].type(WIDTH))])
    return [builder.gep(base, [builder.load(builder.gep(row, [_INT(lane)]))]) for lane in range(WIDTH)]


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at `array[index]`, of a float32 or int32 array. Bounds are not checked."""
    stored = {types.float32: _FLOATS, types.int32: _INTS}[array.dtype]

    def build(context: Any, builder: Any, *call: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *call), stored.as_pointer())
        value = builder.load(address, align=4)
        return value if stored is _FLOATS else builder.sitofp(value, _FLOATS)

    return _LANES(array, index), build


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), _FLOATS.as_pointer())
        builder.store(values[2], address, align=4)

    return types.void(array, index, _LANES), build


@intrinsic
def gather(_: Any, array: Any, base: Any, offsets: Any, row: Any) -> Any:
    """`array[base + offsets[row]]`, where `offsets` is int32 [row, lane]."""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        result = _FLOATS(None)
        for lane, address in enumerate(_addresses(context, builder, *call)):
            result = builder.insert_element(result, builder.load(address), _INT(lane))
        return result

    return _LANES(array, base, offsets, types.intp), build


@intrinsic
def scatter_add(_: Any, array: Any, base: Any, offsets: Any, row: Any, value: Any) -> Any:
    """`array[base + offsets[row]] += value`, lane after lane, so offsets may repeat."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for lane, address in enumerate(_addresses(context, builder, signature, values)):
            part = builder.extract_element(values[4], _INT(lane))
            builder.store(builder.fadd(builder.load(address), part), address)

    return types.void(array, base, offsets, types.intp, _LANES), build


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _LANES(number), _lanewise(lambda _, value: value)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def build(builder: Any, value: Any) -> Any:
        number = ir.FloatType()
        return _llvm(builder, "vector.reduce.fadd", number, number(-0.0), value, fastmath=("reassoc",))

    return types.float32(lanes), _lanewise(build)


@intrinsic
def if_above(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where left > right, and `otherwise` in the rest, NaN included."""

    def build(builder: Any, *values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return _LANES(left, right, then, otherwise), _lanewise(build)


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    return _LANES(lanes), _lanewise(lambda builder, value: _llvm(builder, "sqrt", _FLOATS, value))


@intrinsic
def _floor(_: Any, lanes: Any) -> Any:
    return _LANES(lanes), _lanewise(lambda builder, value: _llvm(builder, "floor", _FLOATS, value))


@intrinsic
def _two_to_the(_: Any, whole: Any) -> Any:
    def build(builder: Any, value: Any) -> Any:
        biased = builder.add(builder.fptosi(value, _INTS), _INTS([127] * WIDTH))
        return builder.bitcast(builder.shl(biased, _INTS([23] * WIDTH)), _FLOATS)

    return _LANES(whole), _lanewise(build)


@intrinsic
def _binary_exponent(_: Any, positive: Any) -> Any:
    def build(builder: Any, value: Any) -> Any:
        biased = builder.lshr(builder.bitcast(value, _INTS), _INTS([23] * WIDTH))
        return builder.sitofp(builder.sub(biased, _INTS([127] * WIDTH)), _FLOATS)

    return _LANES(positive), _lanewise(build)


@kernel(**INLINE)
def exp(x: Lanes) -> Lanes:
    """To a relative 3e-6. x is clipped to ±40, so that squares and reciprocals stay in range."""
    x = if_above(x, -40, x, -40)
    x = if_above(40, x, x, 40) * 1.442695041
    whole = _floor(x)
    r = x - whole
    series = (((1.8775767e-3 * r + 8.9893397e-3) * r + 5.5826318e-2) * r + 0.24015361) * r + 0.69315308
    return (series * r + 1) * _two_to_the(whole)


@kernel(**INLINE)
def log(x: Lanes) -> Lanes:
    """For positive x, to about 1e-7."""
    whole = _binary_exponent(x * 1.414213562)
    power = _two_to_the(whole)
    r = (x - power) / (x + power)
    square = r * r
    return r * (((2 / 7 * square + 2 / 5) * square + 2 / 3) * square + 2) + whole * 0.6931471806


@kernel(**INLINE)
def logistic(x: Lanes) -> Lanes:
    return 1 / (1 + exp(0 - x))
