"""Takes the nearest multiple of π/2 from an angle, and leaves the rest right to more than the type's precision.

The rest can be as small as 2^-29 in float32, and 2^-61 in float64. Moderate angles need only π/2 in three parts
(Cody and Waite). For huge ones, write the angle as m·2^e with m whole (Payne and Hanek): whole turns don't count,
so only the fraction of 2^e/2π does, and a table holds that in four parts.
"""

import functools
import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lanewise.catalog.exact import rounding
from lanewise.lang import (
    PI,
    Fitter,
    Float,
    Int,
    Operand,
    Pair,
    Real,
    Rows,
    Type,
    bits,
    by_type,
    exact_product,
    exact_sum,
    fma,
    from_bits,
    mad,
    nearest,
    rarely,
    shift_right_unsigned,
    split,
    table,
)

REACH = 0.79
"""The rest's largest size. It is a little over π/4, since the multiple is chosen with a rounded 2/π."""

_SHARED_BITS = {"float32": 3, "float64": 5}  # exponents that differ only in this many last bits share a row


class Reduced(NamedTuple):
    """The angle quadrant·π/2 + rest."""

    quadrant: Int  # only its last two bits count
    rest: Pair  # not normalised: where hi is tiny or 0, lo may be much or all of it


@table
def turn_fractions(fit: Fitter) -> Rows:
    """For the exponents from 1 up. The first part is a multiple of 2^-precision, which keeps its products exact."""
    m, type_ = fit.m, fit.type
    grid = 2 ** (type_.fraction_bits + 1)

    def row(exponent: int) -> list[Real]:
        with m.context(precision=type_.max_exponent + 6 * type_.fraction_bits):
            turns = m.exp2(exponent - type_.fraction_bits) / (2 * m.const_pi())
            turns -= m.rint(turns)
            parts = [m.rint(turns * grid) / grid]
            for _ in range(3):
                parts.append(fit.round(turns - m.fsum(parts)))
            return parts

    return [row(exponent) for exponent in range(1, type_.max_exponent, 1 << fit.by_type(**_SHARED_BITS))]


def _reduce_huge(angle: Float) -> Reduced:
    type_ = angle.type
    kept = type_.fraction_bits + by_type(angle, **_SHARED_BITS)
    first, second, third, fourth = turn_fractions.row(shift_right_unsigned(bits(angle), kept))
    m = from_bits((bits(angle) & (1 << kept) - 1) + type_.encode(2**type_.fraction_bits))
    turns = fma(m, first, -rounding.round(m * first))
    more = exact_product(m, second)
    quadrant = nearest(turns + more.hi, 4)
    hi, lo = exact_sum(mad(quadrant.value, -0.25, turns), more.hi) + (exact_product(m, third) + more.lo)
    return Reduced(quadrant.low_bits, Pair(hi, mad(m, fourth, lo)) * (2 * PI))


def _reduce_moderate(angle: Float) -> Reduced:
    first, others = split(PI / 2, angle.type)
    second, third = split(others, angle.type)
    n, quadrant = nearest(angle, 2 / PI)
    # n·second is cut where the bits of hi end, so that only the last step rounds.
    coarse = mad(n, second, 0.75) - 0.75
    return Reduced(quadrant, Pair(fma(n, -first, angle) - coarse, mad(n, -third, fma(n, -second, coarse))))


def largest_moderate_angle(type_: Type) -> int:
    return 1 << type_.fraction_bits - 8


def reduce_by_quadrants(angle: Float) -> Reduced:
    """For an angle that is not negative. The rest of infinity is NaN."""
    moderate, huge = _reduce_moderate(angle), _reduce_huge(angle)
    is_huge = angle > largest_moderate_angle(angle.type)
    undefined: list[Operand] = [moderate.quadrant, math.nan, math.nan]
    beyond = rarely(is_huge & (angle < math.inf), [huge.quadrant, *huge.rest], undefined)
    quadrant, hi, lo = rarely(is_huge, beyond, [moderate.quadrant, *moderate.rest])
    return Reduced(quadrant, Pair(hi, lo))


@functools.cache
def _closest_to_quadrants(type_: Type) -> list[float]:
    """For each spacing, its last few multiples that come nearer to a multiple of π/2 than all before them."""
    import gmpy2

    with gmpy2.context(precision=2 * type_.max_exponent):
        quadrant = Fraction(*map(int, gmpy2.const_pi().as_integer_ratio())) / 2
    angles = []
    for exponent in range(-type_.fraction_bits, type_.max_exponent - type_.fraction_bits + 1):
        # They are the denominators of a continued fraction.
        remainder, divisor = (Fraction(2) ** exponent / quadrant % 1).as_integer_ratio()
        multiples = [0, 1]
        while multiples[-1] < 2 << type_.fraction_bits:
            term, remainder, divisor = *divmod(divisor, remainder), remainder
            multiples.append(term * multiples[-1] + multiples[-2])
        angles += [math.ldexp(multiple, exponent) for multiple in multiples[-4:-1]]
    return angles


def hard_angles(generator: "np.random.Generator", count: int, type_: Type) -> list[Any]:
    """For `Facts.hard`: the angles closest to multiples of π/2, and those next to multiples of π/4."""
    closest = generator.choice(_closest_to_quadrants(type_), count)
    eighths = np.floor(2 ** generator.uniform(0, type_.fraction_bits, count)) * (math.pi / 4)
    return [np.where(generator.random(count) < 0.5, closest, eighths) * generator.choice([-1, 1], count)]
