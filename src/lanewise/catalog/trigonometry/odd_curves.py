"""The sine and the inverse functions all start as x + x³·P(x²)."""

from typing import Any

from lanewise.lang import Exact, Polynomial, Real


def odd_curve(name: str, of: Exact, reach: float, *, float32: int, float64: int) -> Polynomial:
    """P, with the least relative error in `of(m, x)` for |x| up to `reach`."""

    def over_x(m: Any, square: Real) -> Real:
        return of(m, m.sqrt(square)) / m.sqrt(square)

    return Polynomial(
        name,
        lambda m, square: (over_x(m, square) - 1) / square,
        on=(0, reach * reach),
        size=lambda m, square: over_x(m, square) / square,
        float32=float32,
        float64=float64,
    )
