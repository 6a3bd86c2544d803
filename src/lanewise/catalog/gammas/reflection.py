"""What Euler's reflection, Γ(x)·Γ(1 - x) = π/sin(πx), needs.

With ρ the distance from x to the nearest whole number and d = ρ·(1 - ρ), |sin(πx)|/π = d·exp(d + d²·P(d)), and the
last term stays below 0.01. The exponential joins the logarithm of Γ, so no sine is ever rounded.
"""

from typing import Any, NamedTuple

from lanewise.catalog.exact import rounding
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.lang import (
    Bool,
    Float,
    Int,
    Pair,
    Polynomial,
    Real,
    at_most,
    bits,
    flip_sign,
    fma,
    lift_subnormal,
    mad,
    select,
)


def _arch_curve(m: Any, d: Real) -> Real:
    distance = (1 - m.sqrt(1 - 4 * d)) / 2
    return (m.log(m.sin(m.const_pi() * distance) / (m.const_pi() * d)) - d) / d**2


_CURVE = Polynomial("sine_arch_curve", _arch_curve, on=(0, 0.25), size=lambda m, d: 1 / d**2, float32=3, float64=8)


class Sine(NamedTuple):
    """sin(πx)/π = ±arch·exp(excess)."""

    arch: Pair
    excess: Pair

    @staticmethod
    def at(distance: Float, *, exact: bool = False) -> "Sine":
        """Unless `exact`, a shader may lose half a ULP, and saves an emulated product."""
        d = mad(-distance, distance, distance)
        d_lo = (fma if exact else mad)(-distance, distance, distance - d)
        return Sine(Pair(d, d_lo), Pair(d, mad(_CURVE(d), d * d, d_lo)))


def is_at_pole(x: Float) -> Bool:
    """Zero and -inf count."""
    return (x <= 0) & (x == rounding.round(x))


def sine_sign(x: Float) -> Int:
    """Its sign bit is that of sin(πx)."""
    r, parity = reduce_by_whole(x)
    return bits(r) ^ parity


def is_negligible(x: Float) -> Bool:
    """Whether the pole at 0 is all that shows of Γ(x) and ψ(x). It is true of NaN too."""
    return ~(abs(x) >= 2.0 ** -(x.type.fraction_bits + 8))


def pole_at_zero(x: Float) -> Float:
    """1/x for a negligible x, with no subnormal number in the division."""
    size, octaves = lift_subnormal(at_most(abs(x), 1))
    return flip_sign(select(octaves < 0, x.like(1 / x.type.smallest_normal), 1) / size, x)


def nudge(x: Float) -> float:
    """Adding this changes only a negligible x, and keeps it and its square clear of the slow subnormals."""
    return 2.0 ** -(2 * x.type.fraction_bits + 12)


class Mirrored(NamedTuple):
    """x from ½ up, and 1 - x below, as the sum a + plus. Rounding that sum would cost accuracy."""

    a: Float
    plus: Float

    @staticmethod
    def of(x: Float) -> "Mirrored":
        return Mirrored(select(x < 0.5, nudge(x) - x, x), select(x < 0.5, x.like(1), 0))
