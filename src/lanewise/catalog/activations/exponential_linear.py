"""The exponential linear units: a straight line above 0, and a multiple of exp(x) - 1 below.

With exp(x) = p·exp(r) from the exponential's table, exp(x) - 1 = (p - 1) + p·r + p·r²·P(r). The first two terms are
summed as hi + lo, so that the product with alpha rounds about once.
"""

from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import exp
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Float,
    Pair,
    Parameter,
    Polynomial,
    Real,
    at_least,
    fma,
    mad,
    padded_square,
    select,
    trifle,
)

# As Klambauer et al. give them.
_SELU_ALPHA = Fraction("1.6732632423543772848170429916717")
_SELU_SCALE = Fraction("1.0507009873554804934193349852946")
_LOST_BESIDE_ONE = -42
_CURVE = Polynomial(
    "elu_curve", lambda m, r: (m.expm1(r) - r) / r**2, (-0.0435, 0.0435), size=lambda m, r: 1 / r, float32=2, float64=6
)


def _expm1_below_zero(x: Float) -> Pair:
    """Not `expm1`'s own hi + lo, which shuns the table for a tighter bound, and would make these a tenth slower."""
    e = exp_parts(at_least(x, _LOST_BESIDE_ONE))
    power, r = e.scaled_power, e.rest
    hi = fma(power, r, power - 1)
    padding = _CURVE.table.constants(r)[0] * trifle(r)  # for a tiny r, this is exactly what the next product gives
    curve = mad(_CURVE(r), padded_square(r), e.power_error - padding)
    return Pair(hi, mad(power, curve, fma(power, r, (power - 1) - hi)))


def _elu_near_zero(x: Float, alpha: Float) -> Float:
    """There lo is +0, and its product with alpha shows only if that is 0 or infinite."""
    return select(x < 0, select((alpha == 0) | (abs(alpha) > x.type.largest), alpha - alpha, x * alpha), x)


@kernel(
    Facts(
        lambda m, x, alpha: alpha * m.expm1(x) if x < 0 else x,
        ACTIVATION,
        usual=[(-8, 8)],
        slopes=[
            lambda m, x, alpha: m.mpfr(1) if x > 0 else alpha * m.exp(x),
            lambda m, x, alpha: m.mpfr(0) if x >= 0 else m.expm1(x),
        ],
    ),
    derivative=[lambda x, alpha: select(x > 0, 1, alpha * exp(x)), lambda x, alpha: select(x >= 0, 0, elu(x))],
    near_zero=_elu_near_zero,
)
def elu(x: Float, alpha: Parameter = 1.0) -> Float:
    """The exponential linear unit: x from 0 up, and alpha·(exp(x) - 1) below."""
    return select(x < 0, _expm1_below_zero(x).times_rounded(alpha), x)


def _true_selu(m: Any, x: Real) -> Real:
    return m.mpfr(m.mpq(_SELU_SCALE)) * (m.mpq(_SELU_ALPHA) * m.expm1(x) if x < 0 else x)


@kernel(
    Facts(
        _true_selu,
        ACTIVATION,
        usual=[(-8, 8)],
        slopes=[lambda m, x: m.mpfr(m.mpq(_SELU_SCALE)) * (1 if x > 0 else m.mpq(_SELU_ALPHA) * m.exp(x))],
    ),
    derivative=lambda x: select(x > 0, _SELU_SCALE, _SELU_SCALE * _SELU_ALPHA * exp(x)),
    near_zero=lambda x: select(x < 0, Pair.of(_SELU_SCALE * _SELU_ALPHA, x).times_rounded(x), x * _SELU_SCALE),
)
def selu(x: Float) -> Float:
    """The self-normalising unit, about 1.0507·elu(x, 1.6733)."""
    return select(x < 0, _expm1_below_zero(x).times_rounded(_SELU_SCALE * _SELU_ALPHA), x * _SELU_SCALE)
