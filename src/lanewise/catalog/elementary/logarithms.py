"""Logarithms to the bases e, 2 and 10, and log1p.

Each base has its own table of n·log(2) - log(c), as hi + lo, and adds hi + (k·r + (lo + r·P(r))), where k is
log(e) rounded. The inner sum is never in a higher binade than the result. If it is in the same one, the last
addition is exact, so the two roundings come to 0.75 ULP at most.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from lanewise.catalog.elementary.logarithm_parts import fit_curve, reduce_for_log, step_rows
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    LN10,
    SPECIAL,
    Facts,
    Fitted,
    Fitter,
    Float,
    Pair,
    Rows,
    is_not_positive_normal,
    is_outside,
    lift_subnormal,
    mad,
    polynomial_by_pairs,
    rarely,
    select,
    table,
    with_sign,
)

_DEGREES = {"float32": 5, "float64": 9}


@table
def log2_steps(fit: Fitter) -> Rows:
    return step_rows(fit, 2)


@table
def log10_steps(fit: Fitter) -> Rows:
    return step_rows(fit, 10)


@table
def rounded_log_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, [1], fit.by_type(**_DEGREES), fit.m.exp(1))]


@table
def log2_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, [], fit.by_type(**_DEGREES), 2)]


@table
def log10_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, [], fit.by_type(**_DEGREES), 10)]


def rounded_log(x: Float | Pair, octaves: Float | None = None) -> Float:
    """log(x·2^octaves) within 0.8 ULP, for what `reduce_for_log` takes."""
    reduced = reduce_for_log(x, octaves)
    r, (hi, lo) = reduced.plus_low(reduced.rest), reduced.steps()
    return hi + (
        reduced.rest + mad(polynomial_by_pairs(r, rounded_log_curve.constants(r)), r * r, reduced.plus_low(lo))
    )


class _OtherBase(NamedTuple):
    steps: Fitted
    curve: Fitted
    log_of_two: Fraction

    def log(self, x: Float, octaves: Float | None = None) -> Float:
        reduced = reduce_for_log(x, octaves, self.steps)
        r, (hi, lo) = reduced.rest, reduced.steps(self.steps, self.log_of_two)
        k, *others = self.curve.constants(r)
        return hi + mad(r, k, polynomial_by_pairs(r, [lo, *others]))


def _for_any_argument(logarithm: Callable[..., Float], x: Float) -> Float:
    """Extends a logarithm of positive normal numbers, which takes further octaves as a second argument."""
    beyond = select(x == 0, -math.inf, select(x < 0, math.nan, x))
    unusual = select((x > 0) & (x < 1), logarithm(*lift_subnormal(x)), beyond)
    return rarely(is_not_positive_normal(x), unusual, logarithm(x))


def one_plus(x: Float) -> Pair:
    """1 + x for x ≥ -1. It is exact until x is so large that the 1 is lost on a logarithm."""
    hi = x + 1
    return Pair(hi, x - (hi - 1))


@kernel(
    Facts(lambda m, x: m.log(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: 1 / x]), derivative=lambda x: 1 / x
)
def log(x: Float) -> Float:
    """The natural logarithm. It is -inf at 0, and NaN below."""
    return _for_any_argument(rounded_log, x)


@kernel(
    Facts(lambda m, x: m.log2(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: 1 / (x * m.log(2))]),
    derivative=lambda x: 1 / LN2 / x,
)
def log2(x: Float) -> Float:
    """The logarithm to base 2. Exact for powers of 2."""
    return _for_any_argument(_OtherBase(log2_steps, log2_curve, Fraction(1)).log, x)


@kernel(
    Facts(lambda m, x: m.log10(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: 1 / (x * m.log(10))]),
    derivative=lambda x: 1 / LN10 / x,
)
def log10(x: Float) -> Float:
    """The logarithm to base 10. Exact for powers of 10."""
    return _for_any_argument(_OtherBase(log10_steps, log10_curve, LN2 / LN10).log, x)


@kernel(
    Facts(lambda m, x: m.log1p(x), SPECIAL, usual=[(-0.9, 10)], slopes=[lambda m, x: 1 / (1 + x)]),
    derivative=lambda x: 1 / (1 + x),
    near_zero=lambda x: x,
)
def log1p(x: Float) -> Float:
    """log(1 + x), accurate near 0 too. It is -inf at -1, and NaN below."""
    beyond = select(x == -1, -math.inf, select(x < -1, math.nan, x))
    unusual = select((x > 0) & (x <= x.type.largest), rounded_log(x), beyond)
    return rarely(
        is_outside(x + 1, x.type.smallest_normal, x.type.largest / 8), unusual, with_sign(rounded_log(one_plus(x)), x)
    )
