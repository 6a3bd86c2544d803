"""Γ on both sides of 0 as exp(E)/D, from F = log Γ(1 + |x|).

For x > 0, E = F and D = x. For x < 0, Euler's reflection gives Γ(x) = exp(-F)·π/sin(πx). With ρ the distance to
the nearest whole number and d = ρ·(1 - ρ), |sin(πx)|/π = d·exp(d + d²·P(d)), and the last term stays below 0.01.
So D = ±d, and the exponential joins E. No sine is rounded on the way.
"""

from typing import Any, NamedTuple

from lanewise.catalog.exact import rounding
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.lang import Bool, Float, Int, Pair, Polynomial, Real, bits, flip_sign, fma, mad, ordered_sum, rarely


def _arch_curve(m: Any, d: Real) -> Real:
    distance = (1 - m.sqrt(1 - 4 * d)) / 2
    return (m.log(m.sin(m.const_pi() * distance) / (m.const_pi() * d)) - d) / d**2


_CURVE = Polynomial("sine_arch_curve", _arch_curve, on=(0, 0.25), size=lambda m, d: 1 / d**2, float32=3, float64=9)


class Sine(NamedTuple):
    """sin(πx)/π = ±arch·exp(excess)."""

    arch: Pair
    excess: Pair

    @staticmethod
    def at(distance: Float) -> "Sine":
        d = mad(-distance, distance, distance)
        d_lo = fma(-distance, distance, distance - d)
        return Sine(Pair(d, d_lo), Pair(d, mad(_CURVE(d), d * d, d_lo)))


def is_at_pole(x: Float) -> Bool:
    """Zero and -inf count."""
    return (x <= 0) & (x == rounding.round(x))


def sine_sign(x: Float) -> Int:
    """Its sign bit is that of sin(πx)."""
    r, parity = reduce_by_whole(x)
    return bits(r) ^ parity


class Quotient(NamedTuple):
    """The number exp(exponent)/divisor."""

    exponent: Pair
    divisor: Pair


def gamma_quotient(x: Float, log_factorial: Pair, *, signed: bool) -> Quotient:
    """Γ(x), or |Γ(x)| unless `signed`. The divisor is 0 at a pole, and NaN at -inf."""
    arch, excess = Sine.at(abs(reduce_by_whole(x)[0]))
    hi, lo = ordered_sum(-log_factorial.hi, -excess.hi)  # where the first is the smaller, both are below ¼
    divisor = [flip_sign(part, sine_sign(x)) for part in arch] if signed else arch
    reflected = [hi, lo - (log_factorial.lo + excess.lo), *divisor]
    parts = rarely(x < 0, reflected, [*log_factorial, x, -0.0])
    return Quotient(Pair(*parts[:2]), Pair(*parts[2:]))
