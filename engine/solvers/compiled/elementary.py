"""The elementary functions as LLVM code on whole vectors. The maths library would take them one lane at a time."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from llvmlite import ir

from svr_lab.engine.solvers.compiled.lanes import PADDING, constant, emit_larger, integers_like, llvm

LEAST_POWER = -64.0
_fma = llvm("fmuladd")


def _is_single(x: ir.Value) -> bool:
    return bool(x.type.count == PADDING)


def _layout(x: ir.Value) -> tuple[int, int]:
    """The bits of the mantissa, and the bias of the exponent."""
    return (23, 127) if _is_single(x) else (52, 1023)


def _horner(builder: ir.IRBuilder, x: ir.Value, coefficients: Sequence[float]) -> ir.Value:
    """The coefficients run from the constant up."""
    terms = [constant(x.type, coefficient) for coefficient in reversed(coefficients)]
    return reduce(lambda rest, term: _fma(builder, rest, x, term), terms)


def _power_series(degree: int) -> list[float]:
    """2ˣ on [−½, ½]: a long Taylor series with its last Chebyshev terms taken out."""
    series = [(math.log(2) / 2) ** power / math.factorial(power) for power in range(18)]
    shortened = np.polynomial.chebyshev.cheb2poly(np.polynomial.chebyshev.poly2cheb(series)[: degree + 1])
    return [float(term) * 2**power for power, term in enumerate(shortened)]


def exp2(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """2ˣ to the last bit or two, short of overflow, with a floor of 2⁻⁶⁴ that keeps slow subnormal numbers away."""
    vector, integers, (mantissa, bias) = x.type, integers_like(x.type), _layout(x)
    x = emit_larger(builder, constant(vector, LEAST_POWER), x)
    # Adding this rounds x to a whole number, and leaves that number's biased exponent in the lowest bits.
    rounder = constant(vector, 1.5 * 2**mantissa + bias)
    rounded = builder.fadd(x, rounder)
    fraction = builder.fsub(x, builder.fsub(rounded, rounder))
    # The even and the odd powers are summed side by side, which halves the wait for each result.
    square, terms = builder.fmul(fraction, fraction), _power_series(5 if _is_single(x) else 10)
    value = _fma(builder, _horner(builder, square, terms[1::2]), fraction, _horner(builder, square, terms[::2]))
    whole = builder.shl(builder.bitcast(rounded, integers), constant(integers, mantissa))
    return builder.fmul(value, builder.bitcast(whole, vector))


def exp(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """0 below the floor, which a far row's polynomial would otherwise multiply up to any size."""
    power = builder.fmul(x, constant(x.type, math.log2(math.e)), flags=["reassoc", "nsz"])
    vanishes = builder.fcmp_ordered("<", power, constant(x.type, LEAST_POWER))
    return builder.select(vanishes, constant(x.type, 0.0), exp2(builder, power))


def expm1(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    series = _horner(builder, x, [1 / math.factorial(power) for power in range(1, 16)])
    small = builder.fcmp_ordered("<", llvm("fabs")(builder, x), constant(x.type, 0.5))
    return builder.select(small, builder.fmul(x, series), builder.fsub(exp(builder, x), constant(x.type, 1.0)))


def log1p(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """1 + x is 2ᵉ m with m near 1, and log m is 2 atanh((m − 1)/(m + 1))."""
    vector, integers, (mantissa, bias) = x.type, integers_like(x.type), _layout(x)
    one, shift = constant(vector, 1.0), constant(integers, mantissa)
    biased = builder.lshr(
        builder.bitcast(builder.fmul(builder.fadd(one, x), constant(vector, math.sqrt(2))), integers), shift
    )
    power = builder.bitcast(builder.shl(biased, shift), vector)
    # Taken from x itself, so that a small x keeps its digits.
    ratio = builder.fdiv(builder.fadd(x, builder.fsub(one, power)), builder.fadd(x, builder.fadd(one, power)))
    series = _horner(builder, builder.fmul(ratio, ratio), [2 / odd for odd in range(1, 10 if _is_single(x) else 22, 2)])
    exponent = builder.sitofp(builder.sub(biased, constant(integers, bias)), vector)
    return _fma(builder, exponent, constant(vector, math.log(2)), builder.fmul(ratio, series))


def sinpi(builder: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """sin πx, by its series once x has been folded into [−½, ½]."""
    vector = x.type
    rounder = constant(vector, 3.0 * 2 ** _layout(x)[0])  # adding it rounds to an even number
    x = builder.fsub(x, builder.fsub(builder.fadd(x, rounder), rounder))
    x = builder.fneg(emit_larger(builder, builder.fneg(x), builder.fsub(x, constant(vector, 1.0))))
    x = emit_larger(builder, x, builder.fsub(constant(vector, -1.0), x))
    terms = [(-1) ** k * math.pi ** (2 * k + 1) / math.factorial(2 * k + 1) for k in range(11)]
    return builder.fmul(x, _horner(builder, builder.fmul(x, x), terms))
