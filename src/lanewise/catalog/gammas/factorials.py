"""Γ, its reciprocal and its sign.

One table of F = log Γ(1 + |x|), as hi + lo, reaches to where Γ has overflowed on one side and underflowed on the
other. Then Γ(x) = exp(F)/x above 0, and exp(-F)·π/sin(πx) below, which `reflection` gives the same form: an
exponential over a divisor. The power of two is applied last, so nothing overflows or underflows early. Before the
last rounding the error is under half a ULP, so the factorials that a type can hold are exact.
"""

import math
from typing import Any, NamedTuple

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.gammas.polygammas import digamma, trigamma
from lanewise.catalog.gammas.reflection import Sine, is_at_pole, is_negligible, nudge, pole_at_zero, sine_sign
from lanewise.catalog.gammas.true_values import is_pole, log_gamma
from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.catalog.trigonometry.half_turns import cospi, distance_from_even, reduce_by_whole, sinpi
from lanewise.dispatch import kernel
from lanewise.lang import (
    EXACT,
    PI,
    SPECIAL,
    Bool,
    Expansions,
    Facts,
    Fit,
    Float,
    Int,
    OctavesFromZero,
    Pair,
    Real,
    at_most,
    by_type,
    flip_sign,
    mad,
    ordered_sum,
    rarely,
    scale,
    scale_within_range,
    select,
)

_LOG_FACTORIAL = Expansions(
    "log_factorial_pieces",
    lambda m, a: log_gamma(m, 1 + a),
    roots=lambda fit: (0, 1),
    size=lambda m, a: 1,
    float32=Fit(OctavesFromZero(32, per_octave=8, start=3), degree=5),
    float64=Fit(OctavesFromZero(32, per_octave=4, start=1), degree=13),
)
_TOPS = {"float32": 44.99, "float64": 190}  # beyond, the derivatives underflow and overflow too
_PLAIN_UP_TO = {"float32": 33, "float64": 168}  # Γ and its reciprocal are normal numbers this far


class _Quotient(NamedTuple):
    """Γ(x) = exp(exponent)/divisor. The divisor is 0 at a pole, and NaN at -inf."""

    exponent: Pair
    divisor: Pair

    @staticmethod
    def of(x: Float) -> "_Quotient":
        size = abs(x) + nudge(x)
        a = at_most(size, by_type(x, **_TOPS))
        log_factorial, sine = _LOG_FACTORIAL(a), Sine.at(abs(reduce_by_whole(size)[0]))
        hi, lo = ordered_sum(-log_factorial.hi, -sine.excess.hi)  # where the first is the smaller, both are below ¼
        divisor = [flip_sign(part, ~sine_sign(size)) for part in sine.arch]
        parts = rarely(x < 0, [hi, lo - (log_factorial.lo + sine.excess.lo), *divisor], [*log_factorial, a, 0])
        return _Quotient(Pair(*parts[:2]), Pair(*parts[2:]))

    def scaled(self) -> tuple[Float, Int]:
        """y and n, with Γ(x) = y·2ⁿ."""
        top, inverse = exp_parts(self.exponent), 1 / self.divisor.hi
        first = top.power * inverse
        left_over = mad(-first, self.divisor.lo, mad(-first, self.divisor.hi, top.power))  # NaN at a pole
        return mad(mad(top.power, top.excess, left_over), inverse, first), top.exponent

    def scaled_reciprocal(self) -> tuple[Float, Int]:
        """y and n, with 1/Γ(x) = y·2ⁿ."""
        other, (hi, lo) = exp_parts(-self.exponent), self.divisor
        return mad(other.power, hi, mad(other.power * hi, other.excess, other.power * lo)), other.exponent


def _is_extreme(x: Float, quotient: _Quotient) -> Bool:
    return (abs(x) > by_type(x, **_PLAIN_UP_TO)) | is_negligible(quotient.divisor.hi)


def _true_rgamma(m: Any, x: Real) -> Real:
    return m.mpfr(0) if x < 0 and is_pole(m, x) else 1 / m.gamma(x)


def _true_rgamma_slope(m: Any, x: Real) -> Real:
    if m.is_infinite(x):
        return m.mpfr("-0") if x > 0 else m.nan()
    if is_pole(m, x):
        return m.gamma(1 - x) * (-1 if m.fmod(x, 2) else 1)
    return -m.digamma(x) / m.gamma(x)


def _true_gammasgn(m: Any, x: Real) -> Real:
    if m.is_nan(x) or (x < 0 and is_pole(m, x)):
        return m.nan()
    return m.mpfr(-1 if m.is_signed(x) and (x == 0 or m.fmod(m.rint_floor(x), 2)) else 1)


@kernel(
    Facts(
        lambda m, x: m.gamma(x),
        SPECIAL,
        usual=[(-20, 30)],
        slopes=[lambda m, x: m.gamma(x) * m.digamma(x)],
        slope_scale=lambda x: abs(gamma(x)),
    ),
    derivative=lambda x: _gamma_slope(x),
)
def gamma(x: Float) -> Float:
    """Γ(x), which is (x - 1)! for whole x > 0. It is NaN at the negative integers, and ±inf at ±0."""
    quotient = _Quotient.of(x)
    extreme = select(is_negligible(x), pole_at_zero(x), scale(*quotient.scaled()))
    return rarely(_is_extreme(x, quotient), extreme, scale_within_range(*quotient.scaled()))


@kernel(derivative=lambda x: gamma(x) * mad(digamma(x), digamma(x), trigamma(x)))
def _gamma_slope(x: Float) -> Float:
    """Γ·ψ. Beside a pole it is normal long after Γ has underflowed."""
    mantissa, octaves = _Quotient.of(x).scaled()
    return scale(rarely(is_negligible(x), 1 / x, mantissa) * digamma(x), octaves)


@kernel(
    Facts(_true_rgamma, SPECIAL, usual=[(-20, 30)], slopes=[_true_rgamma_slope], slope_scale=lambda x: abs(rgamma(x))),
    derivative=lambda x: _rgamma_slope(x),
    near_zero=lambda x: x,
)
def rgamma(x: Float) -> Float:
    """1/Γ(x). It is +0 at the negative integers."""
    quotient = _Quotient.of(x)
    mantissa, octaves = quotient.scaled_reciprocal()
    extreme = select(is_negligible(x), x, select(is_at_pole(x), 0, scale(mantissa, octaves)))
    return rarely(_is_extreme(x, quotient), extreme, scale_within_range(mantissa, octaves))


def _rgamma_curvature(x: Float) -> Float:
    """Below ½ it comes from 1/Γ(x) = Γ(1 - x)·sin(πx)/π, in which no poles have to cancel."""
    z = at_most(select(x < 0.5, 1 - x, x), by_type(x, **_TOPS))
    psi, psi_slope = digamma(z), trigamma(z)
    reflected = mad(mad(psi, psi, psi_slope - PI**2), sinpi(x) * (1 / PI), -2 * psi * cospi(x))
    return select(x < 0.5, gamma(z) * reflected, rgamma(z) * mad(psi, psi, -psi_slope))


@kernel(derivative=_rgamma_curvature)
def _rgamma_slope(x: Float) -> Float:
    """-ψ/Γ, which tends to (-1)ⁿ·n! at -n."""
    quotient = _Quotient.of(x)
    mantissa, octaves = quotient.scaled_reciprocal()
    factorial = exp_parts(-quotient.exponent).mantissa
    is_odd = distance_from_even(x) > 0.5
    # The offset is below ψ's own error. It keeps a ψ that has cancelled to 0 from hiding an overflow.
    usual = mantissa * (2.0 ** -(x.type.fraction_bits + 8) - digamma(at_most(x, by_type(x, **_TOPS))))
    is_at_root = is_negligible(quotient.divisor.hi) & (x > -math.inf)
    return scale(rarely(is_at_root, select(is_odd, -factorial, factorial), usual), octaves)


@kernel(
    Facts(_true_gammasgn, EXACT, usual=[(-20, 30)], slopes=[true_slope(lambda x: 0)]),
    derivative=lambda x: unless_nan(0, x),
)
def gammasgn(x: Float) -> Float:
    """The sign of Γ(x): -1 or 1, and NaN at the negative integers."""
    one = x.like(1)
    reflected = select(abs(reduce_by_whole(x)[0]) > 0, flip_sign(one, sine_sign(x)), math.nan)
    return select(x >= 0, flip_sign(one, x), reflected)
