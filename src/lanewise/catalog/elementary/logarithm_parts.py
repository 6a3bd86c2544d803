"""The logarithm as hi + lo, for functions that go on computing with it.

Write x = 2ⁿ·m with m near 1. The top bits of m pick one of 16 pieces, and with it a number c near 1/m that has
so few bits that r = m·c - 1 is exact. Then log(x) = n·ln 2 - log(c) + log(1 + r). The hi parts of ln 2 and
log(c) lie on one coarse grid, so they add exactly, and c is 1 around m = 1, so nothing cancels there.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lanewise.lang import (
    LN2,
    Fitted,
    Fitter,
    Float,
    Int,
    Pair,
    Real,
    Rows,
    Type,
    bits,
    exact_product,
    fma,
    from_bits,
    mad,
    ordered_sum,
    polynomial_by_pairs,
    shift_right_unsigned,
    table,
)
from lanewise.lang.values import convert

EXPONENT_UNIT = 1 << Type.F32.fraction_bits  # exponents are held times this, which saves a shift
_INDEX_BITS = 4
# Where m's range starts. It puts 1 near the middle of a piece, and so that no r has a higher binade than log(m).
_START = Fraction(45, 64) + Fraction(3, 8192)


class _Piece(NamedTuple):
    low: Fraction
    high: Fraction
    inverse: Fraction

    @property
    def rests(self) -> tuple[Fraction, Fraction]:
        return self.low * self.inverse - 1, self.high * self.inverse - 1

    @property
    def reach(self) -> Fraction:
        return max(map(abs, self.rests))

    @property
    def is_exact(self) -> bool:
        """Whether every r fits the type, given the last places of m and c."""
        return self.reach * self.inverse.denominator <= (1 if self.low < 1 else 2)


def _pieces() -> list[_Piece]:
    def piece(index: int) -> _Piece:
        first, width = Type.F32.encode(_START), 1 << Type.F32.fraction_bits - _INDEX_BITS
        low, high = (Type.F32.exact(first + edge * width) for edge in (index, index + 1))
        if low < 1 < high:
            return _Piece(low, high, Fraction(1))
        candidates = (_Piece(low, high, Fraction(numerator, 128)) for numerator in range(64, 192))
        return min((candidate for candidate in candidates if candidate.is_exact), key=lambda piece: piece.reach)

    return [piece(index) for index in range(1 << _INDEX_BITS)]


def on_grid(number: Fraction, type_: Type) -> Fraction:
    """`number` rounded so coarsely that its multiples by any exponent, and their sums, are exact."""
    grid = 1 << 2 * type_.fraction_bits + 2 - type_.bits
    return Fraction(round(number * grid), grid)


def step_rows(fit: Fitter, base: Real) -> Rows:
    """For each piece: c, and the hi and lo parts of -log(c) to the given base."""

    def row(inverse: Real) -> list[Real]:
        exact = fit.m.log(1 / inverse) / fit.m.log(base)
        hi = fit.real(on_grid(Fraction(*map(int, exact.as_integer_ratio())), fit.type))
        return [inverse, hi, exact - hi]

    return [row(fit.real(piece.inverse)) for piece in _pieces()]


@table
def log_steps(fit: Fitter) -> Rows:
    return step_rows(fit, fit.m.exp(1))


def fit_curve(fit: Fitter, leading: Sequence[Real], degree: int, base: Real) -> list[Real]:
    """The terms of log(1 + r) to the given base, less `leading`[0]·r + `leading`[1]·r² and so on.

    The error is least beside the least logarithm that each r is part of. With no leading terms, the first
    coefficient comes as hi and lo.
    """
    m, ln_base = fit.m, fit.m.log(base)
    pieces = [(*map(fit.real, piece.rests), fit.real(piece.inverse)) for piece in _pieces()]
    return fit.polynomial(
        lambda r: m.log1p(r) / ln_base - sum(c * r**power for power, c in enumerate(leading, 1)),
        on=(min(piece[0] for piece in pieces), max(piece[1] for piece in pieces)),
        powers=range(len(leading) + 1, degree + 1),
        size=lambda r: min(abs(m.log((1 + r) / c)) for low, high, c in pieces if low <= r <= high) / ln_base,
        paired=0 if leading else 1,
    )


@table
def log_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, [1], fit.by_type(float32=5, float64=10), fit.m.exp(1))]


@table
def precise_log_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, [1, -0.5], fit.by_type(float32=6, float64=11), fit.m.exp(1))]


def exponent_in_units(pattern: Int) -> Float:
    """n·EXPONENT_UNIT, where n is the signed number that `pattern` has above a float's fraction."""
    if pattern.type.bits == 32:
        return convert(pattern & -EXPONENT_UNIT, Type.F32)
    # AVX2 cannot convert 64-bit integers, so n goes into the last bits of a large float, biased by its sign bit.
    top_bits = shift_right_unsigned(pattern, Type.F64.fraction_bits - _INDEX_BITS)
    n_mask, sign = 0xFFF << _INDEX_BITS, 0x800 << _INDEX_BITS
    shifter = Type.F64.encode(EXPONENT_UNIT << Type.F64.fraction_bits - _INDEX_BITS) | sign
    return from_bits((top_bits & n_mask) ^ shifter) - Type.F64.exact(shifter)


class Reduced(NamedTuple):
    """The number 2ⁿ·(1 + r)/c."""

    exponent: Float
    """n·EXPONENT_UNIT."""
    piece: Int
    """The row that holds c."""
    rest: Float
    """r, but for the product of `low_factors`, which comes from a pair's lo."""
    low_factors: tuple[Float, Float] | None = None

    def plus_low(self, x: Float) -> Float:
        """x plus the part of r that `rest` lacks."""
        return mad(*self.low_factors, x) if self.low_factors else x

    def steps(self, rows: Fitted = log_steps, octave: Fraction = LN2) -> Pair:
        """n·log(2) - log(c), whose hi part is exact. For another base, give its `step_rows` and its log(2)."""
        _, hi, lo = rows.row(self.piece)
        octave_hi = on_grid(octave, hi.type)
        if octave != octave_hi:
            lo = mad(self.exponent, (octave - octave_hi) / EXPONENT_UNIT, lo)
        return Pair(mad(self.exponent, octave_hi / EXPONENT_UNIT, hi), lo)


def reduce_for_log(x: Float | Pair, octaves: Float | None = None, rows: Fitted = log_steps) -> Reduced:
    """x·2^octaves, for a positive normal x. A pair must be near normalised, and below 1/8 of the largest number."""
    hi = x.hi if isinstance(x, Pair) else x
    type_ = hi.type
    from_start = bits(hi) - type_.encode(_START)
    exponent_field = from_start & -(1 << type_.fraction_bits)
    piece = shift_right_unsigned(from_start, type_.fraction_bits - _INDEX_BITS)
    exponent = exponent_in_units(from_start)
    if octaves is not None:
        exponent = mad(octaves, EXPONENT_UNIT, exponent)
    inverse = rows.row(piece)[0]
    if isinstance(x, Pair):
        scaled_inverse = from_bits(bits(inverse) - exponent_field)
        return Reduced(exponent, piece, fma(hi, scaled_inverse, -1), (x.lo, scaled_inverse))
    return Reduced(exponent, piece, fma(from_bits(bits(hi) - exponent_field), inverse, -1))


def log_of_reduced(reduced: Reduced) -> Pair:
    r, steps = reduced.plus_low(reduced.rest), reduced.steps()
    hi, lo = ordered_sum(steps.hi, reduced.rest)  # exact even if r is the larger: the other is on a coarser grid
    return Pair(hi, reduced.plus_low(lo) + mad(polynomial_by_pairs(r, log_curve.constants(r)), r * r, steps.lo))


def log_pair(x: Float | Pair, octaves: Float | None = None) -> Pair:
    """log(x·2^octaves) to 4 bits beyond the type, for what `reduce_for_log` takes. lo is up to 2% of hi."""
    return log_of_reduced(reduce_for_log(x, octaves))


def _up_to_square(reduced: Reduced) -> Pair:
    """The steps, plus `rest` - `rest`²/2, in which nothing is lost."""
    rest, steps = reduced.rest, reduced.steps()
    minus_half = rest * -0.5
    hi = mad(minus_half, rest, steps.hi + rest)
    return Pair(hi, fma(minus_half, rest, (steps.hi - hi) + rest) + steps.lo)


def precise_log_pair(x: Float | Pair, octaves: Float | None = None) -> Pair:
    """`log_pair` to 9 bits beyond the type, with lo up to 0.06% of hi."""
    reduced = reduce_for_log(x, octaves)
    r, (hi, lo) = reduced.plus_low(reduced.rest), _up_to_square(reduced)
    if reduced.low_factors:
        low = reduced.low_factors[0] * reduced.low_factors[1]
        lo += mad(low, (reduced.rest + r) * -0.5, low)
    return Pair(hi, mad(polynomial_by_pairs(r, precise_log_curve.constants(r)) * r, r * r, lo))


def finest_log_pair(x: Float, octaves: Float | None = None) -> Pair:
    """`precise_log_pair` without the roundings of its cubic term, for a few bits more."""
    reduced = reduce_for_log(x, octaves)
    r, (hi, lo) = reduced.rest, _up_to_square(reduced)
    third, *others = precise_log_curve.constants(r)
    rest = exact_product(r, r) * r * ordered_sum(third, polynomial_by_pairs(r, others) * r)
    hi, left_over = ordered_sum(hi, rest.hi)
    return Pair(hi, left_over + (lo + rest.lo))
