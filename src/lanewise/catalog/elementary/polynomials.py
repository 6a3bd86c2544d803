"""A way to evaluate long polynomials with a shorter chain of dependent steps than Horner's."""

from collections.abc import Sequence

from lanewise.lang import Float, Operand, mad, polynomial


def polynomial_by_pairs(t: Float, coefficients: Sequence[Operand]) -> Float:
    """c₀ + t·((c₁ + c₂t) + t²·((c₃ + c₄t) + ...)). Where t² is at hand, it costs no more than `polynomial`."""
    first, *others = coefficients
    pairs = [polynomial(t, others[start : start + 2]) for start in range(0, len(others), 2)]
    return mad(polynomial(t * t, pairs), t, first) if len(pairs) > 2 else polynomial(t, coefficients)
