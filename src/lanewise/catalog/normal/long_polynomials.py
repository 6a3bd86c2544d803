"""Polynomials whose chain of dependent steps would hold the processor up."""

from collections.abc import Sequence

from lanewise.lang import Float, Type, polynomial


def long_polynomial(t: Float, coefficients: Sequence[Float]) -> Float:
    """`polynomial`, but two terms at a time in float64, whose degrees are high. That halves the chain."""
    if t.type is not Type.F64:
        return polynomial(t, coefficients)
    return polynomial(t * t, [polynomial(t, coefficients[low : low + 2]) for low in range(0, len(coefficients), 2)])
