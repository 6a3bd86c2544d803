"""The inverse hyperbolic functions.

asinh(a) = log(a + √(a² + 1)) and acosh(a) = log(a + √(a² - 1)) are logarithms of a hi + lo pair.

With 2ⁿ near (1 + a)/(1 - a), atanh(a) = n·½·ln 2 + atanh(z) for a small z = top/(1 + a - top), where
top = ((2ⁿ + 1)·a - (2ⁿ - 1))/2 is exact. Up to about ¼, n is 0 and z is a.
"""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.exponential_parts import split_step
from lanewise.catalog.elementary.hypotenuse import hypot
from lanewise.catalog.elementary.logarithm_parts import EXPONENT_UNIT, exponent_in_units
from lanewise.catalog.elementary.logarithms import rounded_log
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Fitter,
    Float,
    Pair,
    Polynomial,
    Real,
    Rows,
    Type,
    bits,
    flip_sign,
    fma,
    from_bits,
    is_outside,
    mad,
    ordered_sum,
    padded_square,
    rarely,
    select,
    square_root,
    steady_product,
    table,
)

_HUGE = 2**60  # the 1 beside a² is long lost, and a² still finite
_LEAD = Fraction(19, 16)  # 2ⁿ is at most this many times the ratio
_ATANH_CURVE = Polynomial(
    "atanh_curve",
    lambda m, s: (m.atanh(m.sqrt(s)) / m.sqrt(s) - 1) / s,
    on=(0, 0.255**2),
    size=lambda m, s: 1 / s,
    float32=2,
    float64=7,
)


@table
def atanh_last_values(fit: Fitter) -> Rows:
    """At the last four floats below 1, where 2ⁿ + 1 is inexact."""
    return [[fit.m.atanh(1 - fit.real(steps) / (2 << fit.type.fraction_bits))] for steps in (4, 3, 2, 1)]


def _log_of_sum(total: Pair, root: Float, residual: Float) -> Float:
    """The logarithm of a sum that holds `root`, which stands for √(root² + residual)."""
    # 1/(2·root) within an eighth, and much better near 1, where asinh needs it.
    half_inverse = from_bits(root.type.encode(1) + root.type.encode(0.5) - bits(root))
    return rounded_log(Pair(total.hi, mad(residual, half_inverse, total.lo)))


def _log_of_twice(a: Float) -> Float:
    return select(a <= a.type.largest, rounded_log(a, octaves=a.like(1)), a)


@kernel(
    Facts(
        lambda m, x: m.asinh(x), SPECIAL, usual=[(-10, 10)], symmetry="odd", slopes=[lambda m, x: m.rec_sqrt(1 + x * x)]
    ),
    derivative=lambda x: 1 / hypot(x, 1),
    near_zero=lambda x: x,
)
def asinh(x: Float) -> Float:
    """The inverse hyperbolic sine, log(x + √(x² + 1))."""
    a = abs(x)
    root = square_root(mad(a, a, 1))
    usual = _log_of_sum(ordered_sum(root, a), root, fma(a, a, fma(-root, root, 1)))
    return flip_sign(rarely(~(a < _HUGE), _log_of_twice(a), usual), x)


def _true_acosh_slope(m: Any, x: Real) -> Real:
    return m.rec_sqrt((x - 1) * (x + 1)) if x >= 1 else m.nan()


def _acosh_slope(x: Float) -> Float:
    excess = x - 1
    return 1 / select(x < 1, math.nan, select(x > _HUGE, x, square_root(mad(excess, excess, excess + excess))))


@kernel(
    Facts(lambda m, x: m.acosh(x), SPECIAL, usual=[(1, 20)], within=(0, math.inf), slopes=[_true_acosh_slope]),
    derivative=_acosh_slope,
)
def acosh(x: Float) -> Float:
    """The inverse hyperbolic cosine, log(x + √(x² - 1)). It is NaN below 1."""
    excess = x - 1
    twice = excess + excess
    root = square_root(mad(excess, excess, twice))
    usual = _log_of_sum(ordered_sum(x, root), root, fma(excess, excess, fma(-root, root, twice)))
    return rarely(is_outside(x, 1, _HUGE), select(x < 1, math.nan, _log_of_twice(x)), usual)


@kernel(
    Facts(
        lambda m, x: m.atanh(x),
        SPECIAL,
        usual=[(-1, 1)],
        symmetry="odd",
        slopes=[lambda m, x: 1 / ((1 - x) * (1 + x)) if abs(x) <= 1 else m.nan()],
    ),
    derivative=lambda x: 1 / select(abs(x) > 1, math.nan, fma(-x, x, 1)),
    near_zero=lambda x: x,
)
def atanh(x: Float) -> Float:
    """The inverse hyperbolic tangent, ½·log((1 + x)/(1 - x)). It is ±inf at ±1, and NaN beyond."""
    type_, a = x.type, abs(x)
    # Subtracting the bits of two floats gives the whole octaves in their ratio.
    octaves = (bits(mad(a, _LEAD, _LEAD)) - bits(1 - a)) & -(1 << type_.fraction_bits)
    half_power = from_bits(octaves + type_.encode(0.5))
    top = fma(half_power + 0.5, a, 0.5 - half_power)
    excess = a - top
    n, (step_hi, step_lo) = exponent_in_units(octaves), split_step(LN2 / 2 / EXPONENT_UNIT, type_)
    if type_ is Type.F64:  # whose bound leaves room for the errors of the quotient
        z, lo = top / (1 + excess), n * step_lo
    else:
        inverse = 1 / (1 + excess)
        z = top * inverse
        lo = mad(fma(-z, excess, top - z), inverse, n * step_lo)
    square = padded_square(z)  # a huge x makes z tiny too
    usual = mad(n, step_hi, z + mad(_ATANH_CURVE.by_pairs(square), steady_product(z, square), lo))
    (last_value,) = atanh_last_values.row(bits(a))
    unusual = select(a < 1, last_value, select(a == 1, math.inf, math.nan))
    return flip_sign(rarely(a >= 1 - 2.0 ** (1 - type_.fraction_bits), unusual, usual), x)
