"""The two approximations of GELU. Each is x·σ(z(x)), where z is an odd polynomial and σ the logistic function.

With a = |x|, that is max(x, 0) - a·σ(-z(a)). Write exp(z) = 2ⁿ·m, with m from about 1 to 2. Then

    σ(-z) = 2⁻ⁿ/(2⁻ⁿ + m).

The top is a power of two, so its product with a is exact, and the bottom is summed with one large rounding.
Both are lifted by many octaves, and so is their quotient, so that only the last operation can underflow.
z is formed as hi + lo, since its absolute error is the tail's relative error.

The slope at -a is σ·(1 - w + w·σ), with σ = σ(-z) and w = a·z'(a), and the slope at a is 1 less that.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.exponential_parts import Exponential, exp_curves, exp_steps, step_shifter
from lanewise.catalog.slopes import near_root
from lanewise.catalog.true_values import within_reach, x_times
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
    Type,
    Whole,
    at_least,
    at_most,
    bits,
    by_type,
    flip_sign,
    fma,
    linear_if_flushed,
    mad,
    polynomial,
    scale_within_range,
    split,
    table,
    unit_sign,
)


def _lift(type_: Type) -> Fraction:
    """Enough to keep 2⁻ⁿ normal, up to the largest n."""
    return Fraction(2 ** (2 * type_.fraction_bits + 4))


@table
def lifted_exp_steps(fit: Fitter) -> Rows:
    return [[power * fit.real(_lift(fit.type)), error] for power, error, *_ in exp_steps.recipe(fit)]


def slope_limit(x: Float) -> Float:
    """What the slope of any form of GELU tends to on x's side of 0: -0 or 1."""
    return at_least(unit_sign(x), -0.0)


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
    """x·σ(linear·x + cubic·x³). Below -`reach32` or -`reach64`, it and its slope round to 0.

    Intel's processors are slow with what only just rounds to 0, so there they are 2¹³ times too small at least.
    """

    linear: Fraction
    cubic: Fraction
    reach32: float
    reach64: float
    trough: float

    def _size(self, x: Float) -> Float:
        return at_most(abs(x), by_type(x, float32=self.reach32, float64=self.reach64))

    def _lower_sigmoid(self, a: Float) -> tuple[Float, Float]:
        """The top, lifted twice, and the bottom, lifted once, of σ(-z(a))."""
        rate, shifter = _even_quadratic(a, self.linear / LN2, self.cubic / LN2), step_shifter(a.type)
        steps = mad(rate.hi, a, shifter)
        rest = mad(rate.lo, a, fma(rate.hi, a, shifter - steps))
        growth = Exponential(Whole(steps, bits(steps)), rest, polynomial(rest, exp_curves.constants(rest, 1)))
        top = scale_within_range(a.like(_lift(a.type) ** 2), -growth.exponent)
        (power, error), unlift = lifted_exp_steps.row(bits(steps)), 1 / _lift(a.type)
        hi = mad(top, unlift, power)
        return top, hi + mad(power, mad(growth.slope, rest, error), mad(top, unlift, power - hi))

    def value(self, x: Float) -> Float:
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        return linear_if_flushed(x, 0.5, mad(a * top / bottom, -1 / _lift(a.type), at_least(x, -0.0)))

    def slope(self, x: Float) -> Float:
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        w = _even_quadratic(a, self.linear, 3 * self.cubic) * a
        factor = (1 - w.hi) + mad(w.rounded(), top * (1 / _lift(a.type)) / bottom, -w.lo)
        return mad(flip_sign(factor * top / bottom, x), -1 / _lift(a.type), slope_limit(x))

    def curvature(self, x: Float) -> Float:
        """σ·(1 - σ)·(2z' + a·z" - a·z'²·(1 - 2σ))."""
        a = self._size(x)
        top, bottom = self._lower_sigmoid(a)
        sigmoid, rate = top / bottom * (1 / _lift(a.type)), mad(a * a, 3 * self.cubic, self.linear)
        bend = mad(a * a, 12 * self.cubic, 2 * self.linear)
        return sigmoid * (1 - sigmoid) * mad(a * rate * rate, mad(sigmoid, 2, -1), bend)

    def _true_sigmoid(self, m: Any, x: Real) -> Real:
        return 1 / (1 + m.exp(-x * (m.mpq(self.linear) + m.mpq(self.cubic) * x * x)))

    def _true_slope(self, m: Any, x: Real) -> Real:
        x = within_reach(m, x)
        w = x * (m.mpq(self.linear) + 3 * m.mpq(self.cubic) * x * x)
        return self._true_sigmoid(m, x) * (1 + w * self._true_sigmoid(m, -x))

    @property
    def facts(self) -> Facts:
        exact, near_trough = x_times(self._true_sigmoid), near_root(self.trough)
        return Facts(exact, ACTIVATION, usual=[(-6, 6)], slopes=[self._true_slope], slope_scale=near_trough)


_TANH_RATE = 2 * ROOT_TWO / ROOT_PI
_TANH = _Form(_TANH_RATE, _TANH_RATE * Fraction("0.044715"), reach32=11.25, reach64=21.75, trough=-0.7524614)
_QUICK = _Form(Fraction("1.702"), Fraction(0), reach32=70, reach64=450, trough=-0.7511543)


@kernel(derivative=_TANH.curvature)
def gelu_tanh_slope(x: Float) -> Float:
    return _TANH.slope(x)


@kernel(_TANH.facts, derivative=gelu_tanh_slope, near_zero=lambda x: 0.5 * x)
def gelu_tanh(x: Float) -> Float:
    """GELU's usual approximation, ½x·(1 + tanh(√(2/π)·(x + 0.044715x³)))."""
    return _TANH.value(x)


@kernel(derivative=_QUICK.curvature)
def gelu_quick_slope(x: Float) -> Float:
    return _QUICK.slope(x)


@kernel(_QUICK.facts, derivative=gelu_quick_slope, near_zero=lambda x: 0.5 * x)
def gelu_quick(x: Float) -> Float:
    """GELU's coarser approximation, x·sigmoid(1.702x)."""
    return _QUICK.value(x)
