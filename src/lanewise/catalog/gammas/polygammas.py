"""ψ = Γ′/Γ and its derivatives.

From ½ up, a table holds each, and its asymptotic series takes over at the table's end. Below ½ the same two give
the value at 1 - x, and a term for the poles is added. With r the distance from the nearest whole number, that is
-π·cot(πr) = -1/r + 4r + r·P(r²) for ψ, and K(|r|)/rⁿ⁺¹ for ψ⁽ⁿ⁾, with a table for K.
"""

import math
from typing import Any

from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.gammas.reflection import Mirrored, is_negligible, nudge, pole_at_zero
from lanewise.catalog.gammas.true_values import pole_term, polygamma, polygamma_series
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.catalog.true_values import newton_root
from lanewise.dispatch import kernel
from lanewise.lang import (
    SPECIAL,
    Even,
    Expansions,
    Facts,
    Fit,
    Fitter,
    Float,
    Octaves,
    Pair,
    Polynomial,
    Real,
    Rows,
    at_least,
    at_most,
    by_type,
    flip_sign,
    fma,
    mad,
    ordered_sum,
    padded_square,
    polynomial,
    rarely,
    select,
    table,
)

OCTAVES = Octaves(32, per_octave=4, start=0.5)
SERIES_FROM = 126.5  # so that 1 more is within the octaves


def _reciprocal(x: Float) -> Pair:
    hi = 1 / x
    return Pair(hi, fma(-hi, x, 1) * hi)


def _root(fit: Fitter) -> Real:
    return fit.round(newton_root(fit.real(1.5), fit.m.digamma, lambda x: polygamma(fit.m, 1, x)))


@table
def digamma_at_root(fit: Fitter) -> Rows:
    """At the nearest float, that is."""
    return [[fit.m.digamma(_root(fit))]]


_DIGAMMA = Expansions(
    "digamma_pieces",
    lambda m, x: m.digamma(x),
    roots=lambda fit: [_root(fit)],
    float32=Fit(OCTAVES, degree=7),
    float64=Fit(OCTAVES, degree=13),
)


def _cotangent_curve(m: Any, square: Real) -> Real:
    return 1 / square - pole_term(m, 0, m.sqrt(square)) / m.sqrt(square) - 4


_COTANGENT_CURVE = Polynomial(
    "cotangent_curve", _cotangent_curve, on=(0, 0.25), size=lambda m, square: square**-0.5, float32=6, float64=14
)


def _digamma_series(a: Float, plus: Float) -> Pair:
    """ψ(a + plus) = log a + (plus - ½)/a - 1/(12a²) + ..."""
    log, u = log_pair(a), 1 / at_most(a, 2**60)
    series = polynomial(u * u, polygamma_series(0, by_type(a, float32=1, float64=3)))
    return Pair(select(a < math.inf, log.hi, a), mad(mad(-series, u, plus - 0.5), u, log.lo))


def cotangent_rest(r: Float) -> Pair:
    """1/r - π·cot(πr), for |r| ≤ ½."""
    return Pair(4 * r, r * _COTANGENT_CURVE(r * r))


def _digamma_reflected(x: Float, mirrored: Pair) -> Float:
    r = -reduce_by_whole(Mirrored.of(x).a)[0]
    pole, rest = _reciprocal(-r), cotangent_rest(r)
    hi, lo = ordered_sum(pole.hi, rest.hi)
    value = (mirrored + Pair(hi, (lo + pole.lo) + rest.lo)).rounded()
    return rarely(is_negligible(x), -pole_at_zero(x), value)  # the other poles give NaN by themselves


@kernel(
    Facts(
        lambda m, x: m.digamma(x),
        SPECIAL,
        usual=[(0, 100)],
        scale=lambda x: (x < 0) * 1,
        slopes=[lambda m, x: polygamma(m, 1, x)],
    ),
    derivative=lambda x: trigamma(x),
)
def digamma(x: Float) -> Float:
    """ψ(x), the derivative of log Γ(x). It is NaN at the negative integers, and ∓inf at ±0."""
    a, plus = Mirrored.of(x)
    (hi, lo), (shortfall,) = _DIGAMMA(a, plus), digamma_at_root.constants(x)
    mirrored = Pair(*rarely(a >= SERIES_FROM, [*_digamma_series(a, plus)], [hi, lo + shortfall]))
    return rarely(x < 0.5, _digamma_reflected(x, mirrored), mirrored.rounded())


class _Polygamma:
    """ψ⁽ⁿ⁾, for n = order ≥ 1."""

    def __init__(self, name: str, order: int) -> None:
        self.order = order
        self.sign = (-1) ** (order + 1)
        self.pieces = Expansions(
            f"{name}_pieces",
            lambda m, x: polygamma(m, order, x),
            float32=Fit(OCTAVES, degree=7),
            float64=Fit(OCTAVES, degree=14),
        )
        distances = Even(9, width=1 / 16, low=0, high=0.5)
        self.numerators = Expansions(
            f"{name}_numerators",
            lambda m, r: self.sign * pole_term(m, order, r) * r ** (order + 1),
            roots=lambda fit: [0.5] * (order % 2 == 0),
            float32=Fit(distances, degree=6),
            float64=Fit(distances, degree=12),
        )

    def _series(self, a: Float, plus: Float) -> Pair:
        order, u, leading = self.order, 1 / a, math.factorial(self.order - 1)
        terms = polygamma_series(order, by_type(a, float32=1, float64=4))
        series = mad(polynomial(padded_square(u), [term / leading for term in terms]), u, order * (0.5 - plus))
        share = select(a < 2**60, mad(series, u, order * fma(-u, a, 1)), 0)
        hi = math.prod([u] * order, start=a.like(self.sign * leading))
        return Pair(hi, hi * share)

    def _reflected(self, x: Float, mirrored: Pair) -> Float:
        r = select(x == 0, x, reduce_by_whole(x)[0])  # a zero keeps its sign
        least = 2.0 ** (3 * x.type.min_exponent // 4)  # the term has overflowed by then, and subnormals are slow
        inverse, term = _reciprocal(flip_sign(at_least(abs(r), least), r)), self.numerators(abs(r) + nudge(x))
        for _ in range(self.order + 1):
            term *= inverse
        value = (term - mirrored if self.sign > 0 else term + mirrored).rounded()
        # At a negative pole, the two sides have the same infinity only for an odd order.
        beyond = math.inf if self.sign > 0 else select((r == 0) & (x < 0), math.nan, term.hi)
        return select(abs(term.hi) < math.inf, value, beyond)

    def __call__(self, x: Float) -> Float:
        a, plus = Mirrored.of(x)
        mirrored = Pair(*rarely(a >= SERIES_FROM, [*self._series(a, plus)], [*self.pieces(a, plus)]))
        return rarely(x < 0.5, self._reflected(x, mirrored), mirrored.rounded())


_TRIGAMMA, _TETRAGAMMA, _PENTAGAMMA = (
    _Polygamma("trigamma", 1),
    _Polygamma("tetragamma", 2),
    _Polygamma("pentagamma", 3),
)


@kernel(
    Facts(
        lambda m, x: polygamma(m, 1, x),
        SPECIAL,
        usual=[(0, 100)],
        within=(0, math.inf),
        slopes=[lambda m, x: polygamma(m, 2, x)],
        slope_scale=lambda x: (x < 0) * 1,  # away from its roots it is far above 1 there
    ),
    derivative=lambda x: _tetragamma(x),
)
def trigamma(x: Float) -> Float:
    """ψ′(x), the second derivative of log Γ(x). It is +inf at 0 and the negative integers."""
    return _TRIGAMMA(x)


@kernel(derivative=_PENTAGAMMA)
def _tetragamma(x: Float) -> Float:
    """ψ″(x)."""
    return _TETRAGAMMA(x)
