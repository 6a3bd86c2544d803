"""The family in multiple precision, where MPFR lacks a function or its special values are not ours."""

import functools
import math
from fractions import Fraction
from typing import Any

from lanewise.lang import Real

_SERIES_FROM, _SERIES_TERMS = 23.9, 16  # good for 110 bits; the tiny steps in that error miss the round numbers
_EXACT_SUMS = 2200  # bits, from the largest float64 to the smallest


@functools.cache
def bernoulli(n: int) -> Fraction:
    return -sum(math.comb(n + 1, k) * bernoulli(k) for k in range(n)) / Fraction(n + 1) if n else Fraction(1)


@functools.cache
def polygamma_series(order: int, terms: int) -> list[Fraction]:
    """With u = 1/x and n = order, |ψ⁽ⁿ⁾(x)| tends to uⁿ·((n - 1)! + n!·u/2 + c₁u² + c₂u⁴ + ...). These are the c.

    Order 0 gives those of log x - ψ(x), and order -1 those of Stirling's series.
    """
    evens = range(2, 2 * terms + 1, 2)
    return [bernoulli(k) * math.factorial(k + order - 1) / math.factorial(k) for k in evens]


def is_pole(m: Any, x: Real) -> bool:
    """Zero and -inf count."""
    return x <= 0 and (m.is_integer(x) or m.is_infinite(x))


def log_gamma(m: Any, x: Real) -> Real:
    return m.lgamma(x)[0]


def pole_term(m: Any, order: int, x: Real) -> Real:
    """The sum of n!/(x + k)ⁿ⁺¹ over all whole k, for n = order up to 3."""
    r = x - m.rint(x)
    pi = m.const_pi()
    cot, square = pi * m.sin(pi * (0.5 - abs(r))) / m.sin(pi * r), (pi / m.sin(pi * r)) ** 2
    return [cot, square, 2 * cot * square, 2 * square * (2 * cot**2 + square)][order]


def polygamma(m: Any, order: int, x: Real) -> Real:
    """ψ⁽ⁿ⁾(x), for n = order from 1 to 3."""
    sign, factorial = (-1) ** (order + 1), math.factorial(order)
    if x == 0:
        return sign * (1 / x) ** (order + 1)
    if is_pole(m, x):
        return m.inf() if order % 2 else m.nan()
    if x < 0:
        return sign * (pole_term(m, order, x) - polygamma(m, order, 1 - x))
    total = m.mpfr(0)
    while x < _SERIES_FROM:
        total, x = total + factorial / x ** (order + 1), x + 1
    u, series = 1 / x, 0
    for coefficient in reversed(polygamma_series(order, _SERIES_TERMS)):
        series = (series + m.mpq(coefficient)) * (u * u)
    return sign * (total + u**order * (factorial // order + factorial * u / 2 + series))


def _exact_sum(m: Any, a: Real, b: Real, less: Real = 0) -> Real:
    with m.context(precision=_EXACT_SUMS):
        return a + b - less


def log_beta(m: Any, a: Real, b: Real) -> Real:
    if m.is_nan(a) or m.is_nan(b):
        return m.nan()
    low, high = sorted([a, b])
    if m.is_infinite(low) or m.is_infinite(high):
        return -m.inf() if low > 0 else m.inf()
    total = _exact_sum(m, a, b)
    if is_pole(m, a) or is_pole(m, b):
        return log_beta(m, _exact_sum(m, 1, 0, less=total), high) if high > 0 and is_pole(m, total) else m.inf()

    def term(x: Real) -> Real:
        with m.context(precision=100 + max(m.get_exp(x), 0)):
            return log_gamma(m, x)

    return _exact_sum(m, term(a), term(b), less=term(total))


def _digamma_less_pole(m: Any, x: Real) -> tuple[Real, Real]:
    """r, the distance from the nearest pole, and ψ(x) + 1/r."""
    with m.context(precision=_EXACT_SUMS):
        r = x if x > 0 else x - m.rint(x)
    rest = 1 / r - pole_term(m, 0, r) if x < 0 and abs(r) > 2**-80 else 0
    return r, m.digamma(1 + abs(x)) + rest


def log_beta_slope(m: Any, a: Real, b: Real) -> Real:
    """ψ(a) - ψ(a + b)."""
    if not m.is_finite(b):
        return -m.inf() if b > 0 and m.is_finite(a) and not is_pole(m, a) else m.nan()
    if not m.is_finite(a):
        return b * -0.0 if a > 0 else m.nan()
    total = _exact_sum(m, a, b)
    if a > 0 and abs(b) < a * 2**-80:
        return -b * polygamma(m, 1, a)
    with m.context(precision=180):
        if is_pole(m, a) and is_pole(m, total):
            return m.digamma(1 - a) - m.digamma(1 - total)
        (a_r, of_a), (total_r, of_total) = _digamma_less_pole(m, a), _digamma_less_pole(m, total)
        if a_r == 0 or total_r == 0:
            return m.digamma(a) - m.digamma(total)
        return of_a - of_total + (a_r - total_r) / (a_r * total_r)
