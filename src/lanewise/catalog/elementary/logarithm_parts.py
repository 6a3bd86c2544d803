"""The logarithm as hi + lo, for functions that go on computing with it.

Write x = 2ⁿ·m with m near 1. The top bits of m pick one of 16 pieces, and with it a number c near 1/m that has
so few bits that r = m·c - 1 is exact. Then log(x) = n·ln 2 - log(c) + log(1 + r). The hi parts of ln 2 and
log(c) lie on one coarse grid, so they add exactly, and c is 1 around m = 1, so nothing cancels there.
"""

from fractions import Fraction
from typing import NamedTuple

from lanewise.lang import (
    LN2,
    Bool,
    Fitter,
    Float,
    Int,
    Pair,
    Real,
    Rows,
    Type,
    bits,
    fma,
    from_bits,
    mad,
    ordered_sum,
    polynomial,
    shift_right_unsigned,
    small_to_float,
    table,
)

_INDEX_BITS = 4
_START = Fraction(45, 64)  # of m's range; it puts 1 in the middle of a piece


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


def fit_curve(fit: Fitter, first: int, degree: int) -> list[Real]:
    """The terms of log(1 + r) from r^first on. The error is least beside the least logarithm that has each r."""
    m = fit.m
    pieces = [(*map(fit.real, piece.rests), fit.real(piece.inverse)) for piece in _pieces()]
    return fit.polynomial(
        lambda r: m.log1p(r) + sum((-r) ** power / power for power in range(1, first)),
        on=(min(piece[0] for piece in pieces), max(piece[1] for piece in pieces)),
        powers=range(first, degree + 1),
        size=lambda r: min(abs(m.log((1 + r) / inverse)) for low, high, inverse in pieces if low <= r <= high),
    )


@table
def log_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, first=2, degree=fit.by_type(float32=5, float64=10))]


@table
def precise_log_curve(fit: Fitter) -> Rows:
    return [fit_curve(fit, first=3, degree=fit.by_type(float32=6, float64=11))]


def is_positive_normal(x: Float) -> Bool:
    return (x >= x.type.smallest_normal) & (x <= x.type.largest)


class Reduced(NamedTuple):
    """x·2^octaves = 2^exponent·(1 + rest + rest_lo)/c, where `index` picks c."""

    exponent: Float
    index: Int
    rest: Float
    rest_lo: Float | None

    @staticmethod
    def of(x: Float | Pair, octaves: Float | None = None) -> "Reduced":
        hi = x.hi if isinstance(x, Pair) else x
        type_ = hi.type
        from_start = bits(hi) - type_.encode(_START)
        exponent_field = from_start & -(1 << type_.fraction_bits)
        exponent = small_to_float(from_start >> type_.fraction_bits)
        index = shift_right_unsigned(from_start, type_.fraction_bits - _INDEX_BITS)
        inverse = log_steps.row(index)[0]
        mantissa = from_bits(bits(hi) - exponent_field)
        rest_lo = x.lo * from_bits(bits(inverse) - exponent_field) if isinstance(x, Pair) else None
        return Reduced(exponent if octaves is None else exponent + octaves, index, fma(mantissa, inverse, -1), rest_lo)

    @property
    def whole_rest(self) -> Float:
        return self.rest if self.rest_lo is None else self.rest + self.rest_lo

    @property
    def steps(self) -> Pair:
        """n·ln 2 - log(c), whose hi part is exact."""
        _, hi, lo = log_steps.row(self.index)
        ln2_hi = on_grid(LN2, hi.type)
        return Pair(mad(self.exponent, ln2_hi, hi), mad(self.exponent, LN2 - ln2_hi, lo))


def log_pair(x: Float | Pair, octaves: Float | None = None) -> Pair:
    """log(x·2^octaves) for a positive normal x, to 4 bits beyond the type. lo is up to 2% of hi.

    A pair must be near normalised, and below a quarter of the largest number.
    """
    reduced = Reduced.of(x, octaves)
    r, steps = reduced.whole_rest, reduced.steps
    hi, lo = ordered_sum(steps.hi, reduced.rest)  # exact even if r is the larger: the other is on a coarser grid
    if reduced.rest_lo is not None:
        lo += reduced.rest_lo
    return Pair(hi, lo + mad(polynomial(r, log_curve.constants(r)), r * r, steps.lo))


def precise_log_pair(x: Float | Pair, octaves: Float | None = None) -> Pair:
    """`log_pair` to 9 bits beyond the type, with lo up to 0.05% of hi. The term -r²/2 is exact here."""
    reduced = Reduced.of(x, octaves)
    r, whole, steps = reduced.rest, reduced.whole_rest, reduced.steps
    linear, lo = ordered_sum(steps.hi, r)
    minus_half = r * -0.5
    hi = fma(minus_half, r, linear)
    lo = (lo + steps.lo) + fma(minus_half, r, linear - hi)
    if reduced.rest_lo is not None:
        lo += mad(reduced.rest_lo, (r + whole) * -0.5, reduced.rest_lo)
    return Pair(hi, mad(polynomial(whole, precise_log_curve.constants(r)) * whole, whole * whole, lo))
