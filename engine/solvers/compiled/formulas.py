"""Kernels' formulas as machine code. Each kind is compiled ahead, so a new sum of kernels waits for no compiler."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels import KINDS
from svr_lab.engine.kernels.expression import Expression, symbol, walk
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.solvers.compiled import elementary
from svr_lab.engine.solvers.compiled.lanes import Lanes, address, broadcast, constant, emit_larger, intrinsic, llvm

# The kinds of term that have formulas, and the room that their parameters take.
PARTS = tuple(part for kind in KINDS.values() for part in kind.parts())
MOST_PARAMETERS = max(len(part.parameters()) for part in PARTS)
Factor = Callable[[Mapping[str, ir.Value]], ir.Value]


def parameter_values(term: Term) -> Floats:
    values = np.zeros(MOST_PARAMETERS)
    values[: len(term.parameters())] = list(term.numbers.values())
    return values


class FormulaTable:
    """Formulas of the same named inputs, any of which compiled code can run by its number.

    `run(number, parameters, count, out, inputs)` fills the first `count` entries of `out`, and on to a whole vector.
    An input is an array like `out`, one number or vector for all, or (array, first, step) for a number to each vector.
    """

    def __init__(self, inputs: tuple[str, ...], formulas: Iterable[tuple[type[Term], Expression]]) -> None:
        self._inputs, self._numbers = inputs, dict[tuple[type[Term], Expression], int]()
        self._bodies: dict[Expression, int] = {}
        for kind, formula in formulas:
            # Parameters go by their places, so that kinds with the same formula share its code.
            body = formula.given({name: symbol(str(place)) for place, name in enumerate(kind.parameters())})
            self._numbers[kind, formula] = self._bodies.setdefault(body, len(self._bodies))

        @intrinsic
        def run(typing: Any, number: Any, parameters: Any, count: Any, out: Any, inputs: Any) -> Any:
            return types.void(types.intp, parameters, types.intp, out, inputs), self._emit

        self.run = run

    def number(self, kind: type[Term], formula: Expression) -> int:
        return self._numbers[kind, formula]

    def _emit(self, context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        number, parameters, count, out, inputs = values
        _, parameters_type, _, out_type, input_types = signature.args
        lanes = Lanes(out_type.dtype)

        def spread(value: ir.Value, kind: types.Type) -> ir.Value:
            return (
                value
                if kind == lanes
                else broadcast(builder, context.cast(builder, value, kind, lanes.dtype), lanes.count)
            )

        def element(array: ir.Value, kind: Any, index: ir.Value) -> ir.Value:
            data = context.make_array(kind)(context, builder, array).data
            return spread(builder.load(builder.gep(data, [index])), kind.dtype)

        def read(value: ir.Value, kind: Any, step: ir.Value) -> ir.Value:
            if isinstance(kind, types.Array):
                return builder.load(address(context, builder, kind, value, builder.mul(step, size)), align=4)
            if isinstance(kind, types.Tuple):
                array, first, stride = cgutils.unpack_tuple(builder, value)
                return element(array, kind.types[0], builder.add(first, builder.mul(step, stride)))
            return spread(value, kind)

        size, given = count.type(lanes.count), cgutils.unpack_tuple(builder, inputs)
        steps = builder.sdiv(builder.add(count, count.type(lanes.count - 1)), size)
        known = {str(k): element(parameters, parameters_type, count.type(k)) for k in range(MOST_PARAMETERS)}
        operations, end = _operations(builder, context.get_value_type(lanes)), builder.append_basic_block("done")
        switch = builder.switch(number, end)
        for body, case in self._bodies.items():
            switch.add_case(number.type(case), block := builder.append_basic_block("formula"))
            builder.position_at_end(block)
            with cgutils.for_range(builder, steps) as loop:
                for name, value, kind in zip(self._inputs, given, input_types, strict=True):
                    known[name] = read(value, kind, loop.index)
                place = address(context, builder, out_type, out, builder.mul(loop.index, size))
                builder.store(walk(body, operations, known), place, align=4)
            builder.branch(end)
        builder.position_at_end(end)


def _operations(builder: ir.IRBuilder, vector: ir.VectorType) -> dict[str, Callable[..., ir.Value]]:
    fused = ["contract"]

    def multiply(a: ir.Value, b: ir.Value) -> ir.Value:
        # Constant factors may be merged, such as a profile's sign with the change of base in exp.
        return builder.fmul(a, b, flags=[*fused, "reassoc", "nsz"] if isinstance(a, ir.Constant) else fused)

    def repeated(times: ir.Value, start: float, step: Callable[[ir.Value, ir.Value], ir.Value]) -> ir.Value:
        result = cgutils.alloca_once(builder, vector)
        builder.store(constant(vector, start), result)
        count = builder.fptosi(builder.extract_element(times, ir.IntType(32)(0)), ir.IntType(32))
        with cgutils.for_range(builder, count) as loop:
            index = broadcast(builder, builder.sitofp(loop.index, vector.element), vector.count)
            builder.store(step(builder.load(result), index), result)
        return builder.load(result)

    def inner(count: ir.Value, left: Factor, right: Factor, symbols: Mapping[str, ir.Value]) -> ir.Value:
        def add_one(total: ir.Value, index: ir.Value) -> ir.Value:
            return builder.fadd(total, builder.fmul(*(factor({**symbols, "index": index}) for factor in (left, right))))

        return repeated(count, 0.0, add_one)

    return {
        **{name: partial(getattr(elementary, name), builder) for name in ("exp", "exp2", "expm1", "log1p", "sinpi")},
        "number": partial(constant, vector),
        "add": partial(builder.fadd, flags=fused),
        "subtract": partial(builder.fsub, flags=fused),
        "multiply": multiply,
        "divide": builder.fdiv,
        "power": lambda a, whole: repeated(whole, 1.0, lambda product, _: builder.fmul(product, a)),
        "abs": partial(llvm("fabs"), builder),
        "square": lambda a: builder.fmul(a, a),
        # Rounding can leave a squared distance just below 0.
        "sqrt": lambda a: llvm("sqrt")(builder, emit_larger(builder, constant(vector, 0.0), a)),
        "maximum": partial(emit_larger, builder),
        "minimum": lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b),
        "greater": lambda a, b: builder.select(
            builder.fcmp_ordered(">", a, b), constant(vector, 1.0), constant(vector, 0.0)
        ),
        "inner": inner,
    }
