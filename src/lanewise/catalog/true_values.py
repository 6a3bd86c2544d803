"""Tools for working out true values, in multiple precision."""

from collections.abc import Callable
from typing import Any

from lanewise.lang import Exact, Real

_REACH = 1000  # exp(-1000) rounds to 0 in every type, and MPFR still holds exp(1000³/10)


def within_reach(m: Any, x: Real) -> Real:
    """x, or a finite stand-in beyond which no exponential tail shows, so that a formula never meets ∞·0."""
    return min(max(x, m.mpfr(-_REACH)), m.mpfr(_REACH))


def x_times(share: Exact) -> Exact:
    """x·share(m, x), for a share that tends to 0 and to 1 at least exponentially."""
    return lambda m, x: max(x, m.mpfr(-_REACH)) * share(m, within_reach(m, x))


def newton_root(start: Real, f: Callable[[Real], Real], slope: Callable[[Real], Real]) -> Real:
    for _ in range(12):
        start -= f(start) / slope(start)
    return start
