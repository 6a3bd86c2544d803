"""log|Γ|.

From ½ up, a table holds it, and Stirling's series takes over at the table's end. Below ½ the same two give
log Γ(1 - x), and the logarithm of the sine is added. The error of that is small beside 1, but not beside a result
near 0. So each of the roots that lie two by two between the poles has a polynomial of its own, down to the last
root that a float comes near.
"""

import math
from fractions import Fraction

from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.exact import rounding
from lanewise.catalog.gammas.polygammas import OCTAVES, SERIES_FROM, digamma
from lanewise.catalog.gammas.reflection import Mirrored, Sine, is_at_pole, is_negligible
from lanewise.catalog.gammas.true_values import log_gamma, polygamma_series
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.catalog.true_values import newton_root
from lanewise.dispatch import kernel
from lanewise.lang import (
    SPECIAL,
    Expansions,
    Facts,
    Fit,
    Fitter,
    Float,
    Pair,
    Real,
    Rows,
    at_most,
    by_type,
    fma,
    lift_subnormal,
    mad,
    nearest,
    ordered_sum,
    paired_polynomial,
    polynomial,
    rarely,
    select,
    table,
)

_LOG_ROOT_TWO_PI = Fraction("0.91893853320467274178032973640561763986139747363778")

_PIECES = Expansions(
    "lgamma_pieces",
    lambda m, x: log_gamma(m, x),
    roots=lambda fit: (1, 2),
    # The relative error matters beside the roots, and the absolute error where the reflection cancels.
    size=lambda m, x: min(abs(log_gamma(m, x)), x / 14),
    float32=Fit(OCTAVES, degree=6),
    float64=Fit(OCTAVES, degree=13),
)
_NEAR_ROOT = 1 / 16
_FIRST_ROOT = 4  # a root is numbered by the whole part of 2·|x|


@table
def lgamma_roots(fit: Fitter) -> Rows:
    """For each negative root: the nearest float, a scale for the distance from it, the share of the slope that
    rounding takes, and the coefficients.
    """
    m, (count, degree) = fit.m, fit.by_type(float32=(16, 7), float64=(32, 14))

    def row(number: int) -> list[Real]:
        pole, side = (number + 1) // 2, 1 if number % 2 else -1

        def where_it_is(level: float) -> Real:
            start = -pole + side * min(0.4, 1 / m.factorial(pole))
            return newton_root(start, lambda x: log_gamma(m, x) - level, m.digamma)

        point = fit.round(where_it_is(0))
        value = log_gamma(m, point)
        if abs(value) > 2 * _NEAR_ROOT:  # no float is near it
            return [0] * (degree + 4)
        stretch = m.exp2(-m.get_exp(point + pole))  # or the coefficients would overflow
        slope = m.digamma(point) / stretch
        share = slope / fit.round(slope) - 1
        ends = [0, *((where_it_is(end * 1.01 * _NEAR_ROOT) - point) * stretch for end in (-1, 1))]
        coefficients = fit.polynomial(
            lambda t: (log_gamma(m, point + t / stretch) - value) / (1 + share),
            on=(min(ends), max(ends)),
            powers=range(1, degree + 1),
            size=lambda t: t,
        )
        return [point, stretch, share, value, *coefficients]

    return [row(number) for number in range(_FIRST_ROOT, _FIRST_ROOT + count)]


def _near_root(x: Float) -> Float:
    # The first root's neighbourhood reaches a little past -2½.
    index = nearest(select(x > -2.6, _FIRST_ROOT, rounding.floor(-2 * x)), bias=-_FIRST_ROOT).low_bits
    point, stretch, share, value, *coefficients = lgamma_roots.row(index)
    hi, lo = paired_polynomial((x - point) * stretch, [x.like(0), *coefficients])
    return hi + (mad(hi, share, lo) + value)


def _stirling(a: Float, plus: Float) -> Pair:
    """log Γ(a + plus) = a·(log a - 1) + (plus - ½)·log a + log √(2π) + 1/(12a) - ..."""
    a = at_most(a, a.type.largest / 16)  # the result overflows there too
    log, u = log_pair(a), 1 / at_most(a, 2**60)
    series = polynomial(u * u, polygamma_series(-1, by_type(a, float32=1, float64=3)))
    # In halves, so that a product overflows only where the sum does.
    half, factor = 0.5 * a, log.hi - 1
    rest = mad(half, log.lo, 0.5 * mad(plus - 0.5, log.rounded(), mad(series, u, _LOG_ROOT_TWO_PI)))
    hi = mad(half, factor, rest)
    return Pair(hi, select(a < 2**64, fma(half, factor, -hi) + rest, 0)).scaled(2)


def _reflected(x: Float, mirrored: Pair) -> Float:
    a = Mirrored.of(x).a  # -x, but never subnormal
    arch, excess = Sine.at(abs(reduce_by_whole(a)[0]), exact=True)
    log_arch = log_pair(arch)
    hi, lo = ordered_sum(log_arch.hi, excess.hi)
    value = (-mirrored - Pair(hi, lo + (log_arch.lo + excess.lo))).rounded()
    at_pole = select(is_at_pole(x), math.inf, -log_pair(*lift_subnormal(abs(x))).rounded())
    is_by_pole = is_negligible(arch.hi)
    return rarely(is_by_pole | (abs(value) < _NEAR_ROOT), rarely(is_by_pole, at_pole, _near_root(-a)), value)


@kernel(
    Facts(log_gamma, SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: m.digamma(x)], slope_scale=lambda x: (x < 0) * 1),
    derivative=digamma,
)
def lgamma(x: Float) -> Float:
    """log|Γ(x)|. It is +inf at 0 and the negative integers."""
    a, plus = Mirrored.of(x)
    mirrored = Pair(*rarely(a >= SERIES_FROM, [*_stirling(a, plus)], [*_PIECES(a, plus)]))
    return rarely(x < 0.5, _reflected(x, mirrored), mirrored.rounded())
