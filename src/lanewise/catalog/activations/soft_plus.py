"""softplus(x) = log(1 + exp(x)), and log σ(x) = -softplus(-x).

With e = exp(-|x|), which is at most 1, softplus(x) = max(x, 0) + e + e²·P(e).
"""

from typing import Any

from lanewise.catalog.activations.logistic import exact_sigmoid, sigmoid
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import exp
from lanewise.catalog.elementary.polynomials import polynomial_by_pairs
from lanewise.catalog.elementary.scaling import scale
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Float,
    Pair,
    Polynomial,
    Real,
    at_least,
    at_most,
    by_type,
    exact_product,
    mad,
    ordered_sum,
    quotient,
    rarely,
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


def _curve(e: Float) -> Float:
    return polynomial_by_pairs(e, _CURVE.table.constants(e))


def exact_softplus(m: Any, x: Real) -> Real:
    return (x if x > 0 else 0) + m.log1p(m.exp(-abs(x)))


def _unit_softplus(x: Float) -> Float:
    e = exp(-abs(x))
    return mad(_curve(e) * e, e, at_least(x, 0)) + e


@kernel(
    Facts(
        lambda m, x: -exact_softplus(m, -x),
        ACTIVATION,
        usual=[(-10, 10)],
        within=(float("-inf"), 0),
        slopes=[lambda m, x: exact_sigmoid(m, -x)],
    ),
    derivative=lambda x: sigmoid(-x),
)
def log_sigmoid(x: Float) -> Float:
    """log(sigmoid(x))."""
    return -_unit_softplus(-x)


def _sharpened(x: Float, beta: Float) -> Pair:
    """β·x, kept where its exponential can be had. Rounding it would cost an ULP for each unit of its size."""
    hi, lo = exact_product(x, beta)
    limit = by_type(x, float32=170, float64=1400)
    return Pair(at_most(at_least(hi, -limit), limit), select(abs(hi) < limit, lo, 0))


def _any_softplus(x: Float, beta: Float) -> Float:
    z = _sharpened(x, beta)
    parts = exp_parts(Pair(-abs(z.hi), select(z.hi > 0, -z.lo, z.lo)))
    e = scale(parts.mantissa, parts.exponent)
    logarithm = ordered_sum(parts.power, mad(_curve(e) * e, parts.mantissa, parts.power * parts.excess))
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
        lambda m, x, beta: exact_softplus(m, beta * x) / beta,
        ACTIVATION,
        usual=[(-10, 10)],
        slopes=[lambda m, x, beta: exact_sigmoid(m, beta * x)],
    ),
    derivative=[_slope_by_x, _slope_by_beta],
)
def softplus(x: Float, beta: Float = 1.0) -> Float:  # type: ignore[assignment]
    """log(1 + exp(beta·x))/beta: a smooth relu."""
    return rarely(beta != 1, _any_softplus(x, beta), _unit_softplus(x))
