"""The inverse hyperbolic functions, each the logarithm of a hi + lo pair.

asinh(a) = log(a + √(a² + 1)), acosh(a) = log(a + √(a² - 1)) and atanh(a) = ½·log((1 + a)/(1 - a)).
"""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.hypotenuse import hypot
from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.elementary.logarithms import rounded_log
from lanewise.catalog.elementary.scaling import is_outside
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Float,
    Pair,
    Real,
    bits,
    flip_sign,
    fma,
    from_bits,
    mad,
    ordered_sum,
    rarely,
    select,
    square_root,
)

_HUGE = 2**60  # the 1 beside a² is long lost, and a² still finite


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
)
def asinh(x: Float) -> Float:
    """The inverse hyperbolic sine."""
    a = abs(x)
    root = square_root(mad(a, a, 1))
    usual = _log_of_sum(ordered_sum(root, a), root, fma(a, a, fma(-root, root, 1)))
    return flip_sign(rarely(~(a < _HUGE), _log_of_twice(a), usual), x)


def _exact_acosh_slope(m: Any, x: Real) -> Real:
    return m.rec_sqrt((x - 1) * (x + 1)) if x >= 1 else m.nan()


def _acosh_slope(x: Float) -> Float:
    excess = x - 1
    return 1 / select(x < 1, math.nan, select(x > _HUGE, x, square_root(mad(excess, excess, excess + excess))))


@kernel(
    Facts(lambda m, x: m.acosh(x), SPECIAL, usual=[(1, 20)], within=(0, math.inf), slopes=[_exact_acosh_slope]),
    derivative=_acosh_slope,
)
def acosh(x: Float) -> Float:
    """The inverse hyperbolic cosine, for x ≥ 1."""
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
)
def atanh(x: Float) -> Float:
    """The inverse hyperbolic tangent, for |x| ≤ 1."""
    a = abs(x)
    inverse = 1 / (1 - a)
    ratio = mad(inverse, 2, -1)
    residual = fma(ratio, a, 1 - ratio) + a
    usual = log_pair(Pair(ratio, residual * inverse)).rounded() * 0.5
    # Where lo is not small beside the logarithm, its own error would show.
    usual = select(a < 2.0 ** -(x.type.fraction_bits // 2 + 2), a, usual)
    # At the last float below 1, 1 - ratio is inexact, but the ratio is all but a power of two.
    last = 1 - Fraction(1, 2 << x.type.fraction_bits)
    unusual = select(a == last, (x.type.fraction_bits + 2) * LN2 / 2, select(a == 1, math.inf, math.nan))
    return flip_sign(rarely(~(a < last), unusual, usual), x)
