"""softplus(x) = log(1 + exp(x)), and log σ(x) = -softplus(-x).

With e = exp(-|x|), which is at most 1, softplus(x) = max(x, 0) + e + e²·P(e).

A β other than 1 takes a longer way: β·x is kept as hi + lo, and the division by β comes before the exponential's
power of two, since the quotient may be a normal number where e is not.
"""

import math
from typing import Any

from lanewise.catalog.activations.logistic import sigmoid, true_sigmoid
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import far_value
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    LN2,
    Facts,
    Float,
    Pair,
    Parameter,
    Polynomial,
    Real,
    at_least,
    by_type,
    clamp,
    exact_product,
    mad,
    ordered_sum,
    padded_square,
    plain_octaves,
    quotient,
    rarely,
    scale,
    select,
)

_CURVE = Polynomial(
    "softplus_curve",
    lambda m, e: (m.log1p(e) - e) / e**2,
    on=(0, 1),
    size=lambda m, e: m.log1p(e) / e**2,
    float32=8,
    float64=20,
)


def true_softplus(m: Any, x: Real) -> Real:
    return (x if x > 0 else 0) + m.log1p(m.exp(-abs(x)))


@kernel(near_zero="flat")
def _unit_softplus(x: Float) -> Float:
    parts = exp_parts(-abs(x))
    # A far e is its own logarithm, and may be subnormal, so it goes round the products.
    far = [at_least(x, 0) + far_value(parts, -abs(x), LN2), x.like(0)]
    start, e = rarely(abs(x) > plain_octaves(x.type) * LN2, far, [at_least(x, 0), parts.value])
    return start + mad(_CURVE.by_pairs(e, padded_square(e)) * e, e, e)


@kernel(
    Facts(
        lambda m, x: -true_softplus(m, -x),
        ACTIVATION,
        usual=[(-10, 10)],
        within=(-math.inf, 0),
        slopes=[lambda m, x: true_sigmoid(m, -x)],
    ),
    derivative=lambda x: sigmoid(-x),
)
def log_sigmoid(x: Float) -> Float:
    """log(sigmoid(x)), accurate where sigmoid(x) underflows and where it rounds to 1."""
    return -_unit_softplus(-x)


def _sharpened(x: Float, beta: Float) -> Pair:
    """β·x, kept where its exponential can be had. Rounding it would cost an ULP for each unit of its size."""
    hi, lo = exact_product(x, beta)
    limit = by_type(x, float32=170, float64=1400)
    return Pair(clamp(hi, -limit, limit), select(abs(hi) < limit, lo, 0))


def _any_softplus(x: Float, beta: Float) -> Float:
    z = _sharpened(x, beta)
    parts = exp_parts(Pair(-abs(z.hi), select(z.hi > 0, -z.lo, z.lo)))
    e = scale(parts.mantissa, parts.exponent)
    logarithm = ordered_sum(parts.power, mad(_CURVE.by_pairs(e) * e, parts.mantissa, parts.power * parts.excess))
    rest = select(beta == 0, 1 / beta, scale(quotient(logarithm, beta).rounded(), parts.exponent))
    return select(z.hi > 0, x + rest, rest)


def _slope_by_x(x: Float, beta: Float) -> Float:
    z = _sharpened(x, beta)
    share = sigmoid(z.hi)
    return mad(share, (1 - share) * z.lo, share)


def _slope_by_beta(x: Float, beta: Float) -> Float:
    size = abs(_sharpened(x, beta).hi)
    return (log_sigmoid(size) - size * sigmoid(-size)) / beta / beta


@kernel(
    Facts(
        lambda m, x, beta: true_softplus(m, beta * x) / beta,
        ACTIVATION,
        usual=[(-10, 10)],
        slopes=[lambda m, x, beta: true_sigmoid(m, beta * x)],
    ),
    derivative=[_slope_by_x, _slope_by_beta],
)
def softplus(x: Float, beta: Parameter = 1.0) -> Float:
    """log(1 + exp(beta·x))/beta: a smooth relu."""
    return rarely(beta != 1, _any_softplus(x, beta), _unit_softplus(x))
