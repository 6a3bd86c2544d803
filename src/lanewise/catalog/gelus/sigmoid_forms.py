"""The two approximations of GELU. Each is x·σ(z(x)), where z is an odd polynomial and σ the logistic function.

With a = |x|, that is max(x, 0) - a·σ(-z(a)). Write z/ln 2 = n + r, with n whole and |r| ≤ ½. Then

    σ(-z) = 2⁻ⁿ/(2⁻ⁿ + 2ʳ).

The top is a power of two, so its product with a is exact, and the bottom is summed with one large rounding.
Both are lifted by many octaves, which keeps them normal where their quotient is not. z is formed as hi + lo,
since its absolute error is the tail's relative error.

The slope at -a is σ·(1 - w + w·σ), with σ = σ(-z) and w = a·z'(a), and the slope at a is 1 less that.
"""

from dataclasses import dataclass
from fractions import Fraction

from lanewise.catalog.gelus.troughs import near_trough, step
from lanewise.catalog.normal.flushing import linear_if_flushed
from lanewise.catalog.normal.tails import LIFT
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    LN2,
    ROOT_PI,
    ROOT_TWO,
    Facts,
    Fitter,
    Float,
    Pair,
    Real,
    Rows,
    at_least,
    at_most,
    bits,
    by_type,
    flip_sign,
    fma,
    from_bits,
    mad,
    ordered_sum,
    polynomial,
    split,
    table,
)

_VANISHED = 1000  # the true values are taken no further out, since ∞·0 is NaN


@table
def lifted_exp2_curve(fit: Fitter) -> Rows:
    """(2ʳ - 1)/r, lifted."""
    m, powers = fit.m, range(1, 1 + fit.by_type(float32=6, float64=11))
    curve = fit.polynomial(lambda r: m.expm1(r * m.log(2)), (-0.501, 0.501), powers, size=m.exp2)
    return [[coefficient * 2**LIFT for coefficient in curve]]


def _even_quadratic(a: Float, constant: Fraction, square: Fraction) -> Pair:
    """constant + square·a², for a sum below 128 times the constant."""
    if not square:
        return Pair.of(constant, a)
    constant_hi, constant_lo = split(constant, a.type, spare_bits=7)  # so that taking hi from it is exact
    factor = Pair.of(square, a) * a
    hi = mad(factor.hi, a, constant_hi)
    return Pair(hi, fma(factor.hi, a, constant_hi - hi) + mad(factor.lo, a, constant_lo))


@dataclass(frozen=True)
class _Form:
    """x·σ(linear·x + cubic·x³). Below -`reach32` or -`reach64`, it and its slope round to 0."""

    linear: Fraction
    cubic: Fraction
    reach32: float
    reach64: float
    trough: float

    def _size(self, x: Float) -> Float:
        return at_most(abs(x), by_type(x, float32=self.reach32, float64=self.reach64))

    def _lower_sigmoid(self, a: Float) -> tuple[Float, Float]:
        """The top and the bottom of σ(-z(a))."""
        type_, rate = a.type, _even_quadratic(a, self.linear / LN2, self.cubic / LN2)
        shifter = (3 << type_.fraction_bits - 1) + type_.max_exponent + LIFT  # leaves the top's exponent in a sum
        shifted = mad(-rate.hi, a, shifter)
        r = mad(rate.lo, a, fma(rate.hi, a, shifted - shifter))
        top = from_bits(bits(shifted) << type_.fraction_bits)
        start = ordered_sum(2**LIFT, top)
        first, *others = lifted_exp2_curve.constants(a)
        return top, start.hi + mad(first, r, mad(polynomial(r, others), r * r, start.lo))

    def value(self, x: Float) -> Float:
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        return linear_if_flushed(x, 0.5, at_least(x, -0.0) - a * top / bottom)

    def slope(self, x: Float) -> Float:
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        w = _even_quadratic(a, self.linear, 3 * self.cubic) * a
        factor = (1 - w.hi) + mad(w.rounded(), top / bottom, -w.lo)
        return step(x) - flip_sign(factor * top / bottom, x)

    def curvature(self, x: Float) -> Float:
        """σ·(1 - σ)·(2z' + a·z" - a·z'²·(1 - 2σ))."""
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        sigmoid, rate = top / bottom, mad(a * a, 3 * self.cubic, self.linear)
        bend = mad(a * a, 12 * self.cubic, 2 * self.linear)
        return sigmoid * (1 - sigmoid) * mad(a * rate * rate, mad(sigmoid, 2, -1), bend)

    def _true_value(self, m: Real, x: Real) -> Real:
        x = max(x, m.mpfr(-_VANISHED))
        return x * self._true_sigmoid(m, min(x, m.mpfr(_VANISHED)))

    def _true_sigmoid(self, m: Real, x: Real) -> Real:
        return 1 / (1 + m.exp(-x * (m.mpq(self.linear) + m.mpq(self.cubic) * x * x)))

    def _true_slope(self, m: Real, x: Real) -> Real:
        x = min(max(x, m.mpfr(-_VANISHED)), m.mpfr(_VANISHED))
        w = x * (m.mpq(self.linear) + 3 * m.mpq(self.cubic) * x * x)
        return self._true_sigmoid(m, x) * (1 + w * self._true_sigmoid(m, -x))

    @property
    def facts(self) -> Facts:
        scale = near_trough(self.trough)
        return Facts(self._true_value, ACTIVATION, usual=[(-6, 6)], slopes=[self._true_slope], slope_scale=scale)


_TANH_RATE = 2 * ROOT_TWO / ROOT_PI
_TANH = _Form(_TANH_RATE, _TANH_RATE * Fraction("0.044715"), reach32=11, reach64=21.65, trough=-0.7524614)
_QUICK = _Form(Fraction("1.702"), Fraction(0), reach32=66, reach64=445, trough=-0.7511543)


@kernel(derivative=_TANH.curvature)
def gelu_tanh_slope(x: Float) -> Float:
    return _TANH.slope(x)


@kernel(_TANH.facts, derivative=lambda x: gelu_tanh_slope(x))
def gelu_tanh(x: Float) -> Float:
    """GELU's usual approximation, ½x·(1 + tanh(√(2/π)·(x + 0.044715x³)))."""
    return _TANH.value(x)


@kernel(derivative=_QUICK.curvature)
def gelu_quick_slope(x: Float) -> Float:
    return _QUICK.slope(x)


@kernel(_QUICK.facts, derivative=lambda x: gelu_quick_slope(x))
def gelu_quick(x: Float) -> Float:
    """GELU's coarser approximation, x·sigmoid(1.702x)."""
    return _QUICK.value(x)
