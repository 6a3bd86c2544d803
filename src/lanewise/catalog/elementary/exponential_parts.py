"""The exponential in parts, for functions that go on computing with it.

With k the nearest whole number to N·x/ln 2 and r = x - k·ln 2/N, exp(x) = 2^(k/N)·exp(r). A table of N rows
holds 2^(j/N) for j = k mod N, and a short polynomial gives exp(r) - 1.
"""

from fractions import Fraction
from typing import NamedTuple

from lanewise.lang import (
    LN2,
    Fitter,
    Float,
    Int,
    Pair,
    Real,
    Rows,
    Type,
    Whole,
    bits,
    from_bits,
    mad,
    nearest,
    polynomial,
    shift_right_unsigned,
    split,
    table,
)

_MARGIN = 1.002  # k comes from a rounded product


def _index_bits(type_: Type) -> int:
    """The longest tables that one instruction reads: on AVX2 for float32, on AVX-512 for float64."""
    return 4 if type_ is Type.F64 else 3


def steps_per_octave(type_: Type) -> int:
    return 1 << _index_bits(type_)


def step_shifter(type_: Type) -> int:
    """Adding this rounds a number to the exponential's steps, and leaves their count in the sum's last bits."""
    return (3 << type_.fraction_bits - 1) // steps_per_octave(type_)


@table
def exp_steps(fit: Fitter) -> Rows:
    """2^(j/N) rounded, and its relative error. Then both again, the first less what j adds to it in `scaled`.

    Where rows come from memory, neighbouring columns cost one load.
    """
    count = steps_per_octave(fit.type)

    def row(j: int) -> list[Real]:
        exact = fit.m.exp2(fit.real(j) / count)
        power = fit.round(exact)
        less_j = power - fit.real(j) / count
        return [power, exact / power - 1, less_j if less_j >= 1 else (less_j + 1) / 2, exact / power - 1]

    return [row(j) for j in range(count)]


@table
def exp_curves(fit: Fitter) -> Rows:
    """(bʳ - 1)/r, for b = e and b = 2."""
    m, degree = fit.m, fit.by_type(float32=3, float64=5)
    reach = fit.real(_MARGIN) / (2 * steps_per_octave(fit.type))
    ln2 = m.log(2)
    natural = fit.polynomial(
        lambda r: m.expm1(r) / r - 1, (-reach * ln2, reach * ln2), range(1, degree + 1), size=lambda r: 1 / r
    )
    binary = fit.polynomial(lambda r: m.expm1(r * ln2) / r, (-reach, reach), degree, size=lambda r: 1 / r)
    return [[1, *natural], binary]


class Exponential(NamedTuple):
    """The number 2^exponent·power·(1 + excess). Parts that go unused cost nothing."""

    steps: Whole
    """k."""
    rest: Float
    """r."""
    slope: Float
    """(exp(r) - 1)/r."""

    @property
    def exponent(self) -> Int:
        """In its low bits, as `scale` takes it."""
        return shift_right_unsigned(self.steps.low_bits, _index_bits(self.rest.type))

    @property
    def power(self) -> Float:
        """From 1 to below 2."""
        return exp_steps.row(self.steps.low_bits)[0]

    @property
    def power_error(self) -> Float:
        """What rounding took from `power`, as a share of it."""
        return exp_steps.row(self.steps.low_bits)[1]

    @property
    def excess(self) -> Float:
        """Below 0.045 in size."""
        return mad(self.slope, self.rest, self.power_error)

    @property
    def mantissa(self) -> Float:
        """The number over 2^exponent, within 0.6 ULP."""
        return mad(self.power, self.excess, self.power)

    @property
    def scaled(self) -> tuple[Float, Float]:
        """2^exponent·power, which must be a normal number, and `excess`."""
        type_, (_, _, less_j, error) = self.rest.type, exp_steps.row(self.steps.low_bits)
        shifted = self.steps.low_bits << type_.fraction_bits - _index_bits(type_)
        return from_bits(bits(less_j) + shifted), mad(self.slope, self.rest, error)

    @property
    def scaled_power(self) -> Float:
        return self.scaled[0]

    @property
    def value(self) -> Float:
        """The number itself, if it is within `plain_octaves` of 1."""
        power, excess = self.scaled
        return mad(power, excess, power)

    @property
    def value_pair(self) -> Pair:
        """`value`, and what its rounding lost."""
        power, excess = self.scaled
        return Pair(self.value, mad(power, excess, power - self.value))


def split_step(step: Fraction, type_: Type) -> tuple[Fraction, Fraction]:
    """hi and lo, such that hi times any k is exact."""
    return split(step, type_, spare_bits=type_.bits - type_.fraction_bits - 1 + _index_bits(type_))


def exp_parts(x: Float | Pair, octaves: int = 0) -> Exponential:
    """exp(x)·2^octaves, for |x| up to 170 in float32 and 1400 in float64. A pair need not be normalised."""
    whole = x.rounded() if isinstance(x, Pair) else x
    type_ = whole.type
    step = LN2 / steps_per_octave(type_)
    steps = nearest(whole, 1 / step, bias=octaves * steps_per_octave(type_))
    step_hi, step_lo = split_step(step, type_)
    if isinstance(x, Pair):
        rest = mad(steps.value, -step_hi, x.hi) + mad(steps.value, -step_lo, x.lo)
    else:
        rest = mad(steps.value, -step_lo, mad(steps.value, -step_hi, x))
    return Exponential(steps, rest, polynomial(rest, exp_curves.constants(rest, 0)))


def exp2_parts(x: Float) -> Exponential:
    """2ˣ, for |x| up to 250 in float32 and 2040 in float64."""
    step = Fraction(1, steps_per_octave(x.type))
    steps = nearest(x, 1 / step)
    rest = mad(steps.value, -step, x)
    return Exponential(steps, rest, polynomial(rest, exp_curves.constants(rest, 1)))
