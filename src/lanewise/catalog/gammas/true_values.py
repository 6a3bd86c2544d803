"""The family in multiple precision, where MPFR lacks a function or its special values are not ours."""

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lanewise.lang import Real

_SERIES_FROM, _SERIES_TERMS = 24, 16  # good for 110 bits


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
    return x <= 0 and x == m.rint_floor(x)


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


def root_near(start: Real, f: Callable[[Real], Real], slope: Callable[[Real], Real]) -> Real:
    """By Newton's method."""
    for _ in range(12):
        start -= f(start) / slope(start)
    return start
