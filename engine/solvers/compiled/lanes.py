"""Short vectors of floats as numba values, for loops that the compiler would not vectorise by itself.

A value is 128 bytes of float32 or float64. LLVM splits it into whatever registers the processor has, and the
parts overlap in the pipeline. `+ - * /` and `abs` work lane by lane, and a plain number stands for all lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

# numba's own annotation would have callers pass the typing context.
intrinsic: Any = extending.intrinsic

BYTES = 128
# Arrays whose rows are padded to a multiple of this can be walked in lanes of either precision.
PADDING = BYTES // 4
# `tagged` keeps a position in this many of a float32's lowest bits.
TAG_BITS = 12


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        self.count = 8 * BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def integers_like(vector: ir.VectorType) -> ir.VectorType:
    return ir.VectorType(ir.IntType(8 * BYTES // vector.count), vector.count)


def constant(vector: ir.VectorType, value: float) -> ir.Constant:
    return ir.Constant(vector, [value] * vector.count)


def _shuffle(builder: ir.IRBuilder, value: ir.Value, order: list[int]) -> ir.Value:
    return builder.shuffle_vector(value, value, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def broadcast(builder: ir.IRBuilder, value: ir.Value, count: int) -> ir.Value:
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    return _shuffle(builder, builder.insert_element(empty, value, ir.IntType(32)(0)), [0] * count)


def llvm(name: str) -> Callable[..., ir.Value]:
    def emit(builder: ir.IRBuilder, *values: ir.Value) -> ir.Value:
        vector = values[0].type
        full_name = f"llvm.{name}.v{vector.count}f{8 * BYTES // vector.count}"
        kind = ir.FunctionType(vector, [vector] * len(values))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), values)

    return emit


def _lanewise(emit: Callable[..., ir.Value], typer: Callable[..., Any], key: Any = None) -> Any:
    """Teach numba a function of lanes and numbers. `typer` only fixes how many arguments it takes."""
    key = key or (lambda *values: None)
    type_callable(key)(lambda context: typer)

    def lower(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        lanes = signature.return_type
        spread = [
            value if kind == lanes else broadcast(builder, context.cast(builder, value, kind, lanes.dtype), lanes.count)
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *spread)

    for kinds in _ARGUMENTS[typer]:
        lower_builtin(key, *kinds)(lower)
    return key


def _one(a: types.Type) -> Lanes | None:
    return a if isinstance(a, Lanes) else None


def _two(a: types.Type, b: types.Type) -> Lanes | None:
    return _one(a) or _one(b)


def _three(a: types.Type, b: types.Type, c: types.Type) -> Lanes | None:
    return _one(a)


_ARGUMENTS: dict[Any, list[tuple[Any, ...]]] = {
    _one: [(Lanes,)],
    _two: [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)],
    _three: [(Lanes, types.Any, types.Any)],
}


def emit_larger(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    """The larger of each pair, or b where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_lanewise(ir.IRBuilder.fadd, _two, operator.add)
_lanewise(ir.IRBuilder.fsub, _two, operator.sub)
_lanewise(ir.IRBuilder.fmul, _two, operator.mul)
_lanewise(ir.IRBuilder.fdiv, _two, operator.truediv)
_lanewise(llvm("fabs"), _one, abs)
larger = _lanewise(emit_larger, _two)
multiply_add = _lanewise(llvm("fmuladd"), _three)


def address(context: Any, builder: ir.IRBuilder, kind: Any, array: ir.Value, index: ir.Value) -> ir.Value:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The lanes that start at a position in a contiguous array, counted as if it were flat. Not checked."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.load(address(context, builder, array, *values), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        builder.store(values[2], address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, Lanes(array.dtype)), emit


@intrinsic
def store_transposed(typing: Any, matrix: Any, row: Any, column: Any, lines: Any, line: Any) -> Any:
    """Turn a square of `lines`, each one value wide, into the matrix. Rows past the matrix's last land on its last."""
    count = Lanes(matrix.dtype).count

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        out, source = (context.make_array(signature.args[k])(context, builder, values[k]) for k in (0, 3))
        (height, stride), side, number = cgutils.unpack_tuple(builder, out.shape), count // 2, values[1].type
        last, pointer = builder.sub(height, number(1)), ir.VectorType(out.data.type.pointee, side).as_pointer()
        zips = [[start + k // 2 + k % 2 * side for k in range(side)] for start in (0, side // 2)]
        orders = [ir.Constant(ir.VectorType(ir.IntType(32), side), order) for order in zips]

        def at(array: Any, line: ir.Value, length: ir.Value, place: ir.Value) -> ir.Value:
            return builder.bitcast(builder.gep(array.data, [builder.add(builder.mul(line, length), place)]), pointer)

        with cgutils.for_range(builder, number(4)) as quarter:
            top, left = (builder.mul(op(quarter.index, number(2)), number(side)) for op in (builder.udiv, builder.urem))
            first = builder.add(values[4], left)
            square = [
                builder.load(at(source, builder.add(first, number(k)), number(count), top), align=4)
                for k in range(side)
            ]
            for _ in range(side.bit_length() - 1):
                pairs = zip(square[: side // 2], square[side // 2 :], strict=True)
                square = [builder.shuffle_vector(a, b, order) for a, b in pairs for order in orders]
            for k, turned in enumerate(square):
                target = builder.add(builder.add(values[1], top), number(k))
                target = builder.select(builder.icmp_signed("<", target, last), target, last)
                builder.store(turned, at(out, target, stride, builder.add(values[2], left)), align=4)

    return types.void(matrix, types.intp, types.intp, lines, types.intp), emit


@intrinsic
def zeros(typing: Any, array: Any) -> Any:
    """Zero in every lane, in the array's precision."""
    lanes = Lanes(array.dtype)
    return lanes(array), lambda context, *_: constant(context.get_value_type(lanes), 0.0)


@intrinsic
def width(typing: Any, array: Any) -> Any:
    """How many of the array's elements make one value."""
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, Lanes(array.dtype).count)


def _fold(builder: ir.IRBuilder, value: ir.Value, combine: Callable[..., ir.Value]) -> ir.Value:
    while (half := value.type.count // 2) > 0:
        parts = (_shuffle(builder, value, list(range(first, first + half))) for first in (0, half))
        value = combine(builder, *parts)
    return builder.extract_element(value, ir.IntType(32)(0))


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    return lanes.dtype(lanes), lambda context, builder, _, values: _fold(builder, values[0], ir.IRBuilder.fadd)


@intrinsic
def largest(typing: Any, lanes: Any) -> Any:
    return lanes.dtype(lanes), lambda context, builder, _, values: _fold(builder, values[0], emit_larger)


@intrinsic
def tagged(typing: Any, lanes: Any, first: Any) -> Any:
    """Finite float32 scores that carry their positions, so that one maximum finds the best and says where it is."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        integers = integers_like(values[0].type)
        start = broadcast(builder, builder.trunc(values[1], integers.element), lanes.count)
        positions = builder.or_(start, ir.Constant(integers, list(range(lanes.count))))
        score = builder.and_(builder.bitcast(values[0], integers), constant(integers, -(2**TAG_BITS)))
        return builder.bitcast(builder.or_(score, positions), values[0].type)

    return lanes(Lanes(types.float32), types.intp), emit


@intrinsic
def best_tag(typing: Any, lanes: Any) -> Any:
    """The position that the largest tagged score carries."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        bits = builder.bitcast(_fold(builder, values[0], emit_larger), ir.IntType(32))
        return builder.zext(builder.and_(bits, bits.type(2**TAG_BITS - 1)), context.get_value_type(types.intp))

    return types.intp(lanes), emit
