"""logit(p) = log(p/(1 - p)), the inverse of the logistic function.

logit(1 - p) = -logit(p), so take u, the lesser of the two, which is exact. With 2ⁿ near u/(1 - u),
logit(u) = n·ln 2 + 2·atanh(s), where s = (u - 2ⁿ(1 - u))/(u + 2ⁿ(1 - u)) is small. Around ½, n is 0 and s is exact.
"""

import math
from typing import Any

from lanewise.catalog.elementary.logarithm_parts import on_grid
from lanewise.catalog.elementary.logarithms import log
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    LN2,
    Facts,
    Float,
    Parameter,
    Polynomial,
    Real,
    at_least,
    at_most,
    bits,
    flip_sign,
    fma,
    from_bits,
    mad,
    rarely,
    select,
    small_to_float,
)

_CURVE = Polynomial(
    "logit_curve",
    lambda m, square: 2 * (m.atanh(m.sqrt(square)) / m.sqrt(square) - 1) / square,
    on=(0, 0.0425),
    size=lambda m, square: 2 / square,
    float32=2,
    float64=7,
)
_NEGLIGIBLE = 2.0**-60  # beside 1


def _of_lesser(lesser: Float, p: Float) -> Float:
    type_, is_unusual = p.type, ~(lesser > _NEGLIGIBLE)
    u = rarely(is_unusual, 0.25, lesser)  # others would take the usual way through slow subnormals
    # The difference of two floats' bits is nearly the logarithm of their ratio.
    octaves = bits(u) - bits(1 - u) + (1 << type_.fraction_bits - 1) >> type_.fraction_bits
    power, n = from_bits((octaves << type_.fraction_bits) + type_.encode(1)), small_to_float(octaves)
    s = (fma(u, 1 + power, -power)) / mad(u, 1 - power, power)
    square, ln2_hi = s * s, on_grid(LN2, type_)
    usual = mad(s, 2, mad(_CURVE(square) * square, s, n * (LN2 - ln2_hi))) + n * ln2_hi
    return flip_sign(rarely(is_unusual, log(lesser), usual), 0.5 - p)


def _true_value(m: Any, p: Real, eps: Real) -> Real:
    u = max(min(p, 1 - p), eps) if eps >= 0 else min(p, 1 - p)
    lesser = m.log1p((2 * u - 1) / (1 - u)) if 0.25 < u < 1 else m.log(u / (1 - u))
    return -lesser if p > 0.5 else lesser


def _true_slope(m: Any, p: Real, eps: Real) -> Real:
    if eps >= 0 and min(p, 1 - p) < eps:
        return m.mpfr(0)
    return 1 / abs(p * (1 - p)) if 0 <= p <= 1 else m.nan()


def _unclamped_slope(p: Float) -> Float:
    return select((p >= 0) & (p <= 1), 1 / abs(p * (1 - p)), math.nan)


def _is_clamped(p: Float, eps: Float) -> Float:
    return (eps >= 0) & (at_most(p, 1 - p) < eps)


@kernel(derivative=_unclamped_slope)
def logit_unclamped(x: Float) -> Float:
    return _of_lesser(at_most(x, 1 - x), x)


@kernel(
    Facts(_true_value, ACTIVATION, usual=[(0, 1)], slopes=[_true_slope]),
    derivative=[
        lambda p, eps: select(_is_clamped(p, eps), 0, _unclamped_slope(p)),
        lambda p, eps: select(_is_clamped(p, eps), _unclamped_slope(eps) * select(p > 0.5, -1, 1), 0),
    ],
    without={"eps": logit_unclamped},
)
def logit(x: Float, eps: Parameter = -1.0) -> Float:
    """The inverse of sigmoid, log(x/(1 - x)). Unless eps is None or negative, x is first clipped to [eps, 1 - eps]."""
    return _of_lesser(at_least(at_most(x, 1 - x), select(eps >= 0, eps, -math.inf)), x)
