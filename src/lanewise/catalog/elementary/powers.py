"""Powers, as exp(y·log|x|).

An error in the exponent is a relative error in the result, and the exponent reaches 104 in float32 and 745 in
float64. So the logarithm is taken to 9 more bits, and the product stays hi + lo. Whole numbers have whole
powers exactly, since there the error before the last rounding is well under half an ULP. Next to the largest
number a finer logarithm makes that so for every base, so that a result overflows only where it should.
"""

import math
from typing import Any

from lanewise.catalog.elementary.entropies import xlogy
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import exp_of_pair
from lanewise.catalog.elementary.logarithm_parts import finest_log_pair, precise_log_pair
from lanewise.catalog.elementary.logarithms import log
from lanewise.catalog.exact.rounding import trunc
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Bool,
    Facts,
    Float,
    Pair,
    Real,
    Type,
    exact_sum,
    flip_sign,
    is_nan,
    is_not_positive_normal,
    lift_subnormal,
    mad,
    plain_octaves,
    rarely,
    scale,
    select,
    steady_product,
)


def _log_of_size(x: Float) -> Pair:
    """log|x| for any x. Where it is not finite, lo is arbitrary."""
    a = abs(x)
    hi, lo = finest_log_pair(*lift_subnormal(a))
    return Pair(select(a == 0, -math.inf, select(a <= a.type.largest, hi, a)), lo)


def _is_odd(y: Float) -> Bool:
    half = steady_product(y, 0.5)
    return (trunc(y) == y) & (trunc(half) != half)


def _for_any_base(size: Float, x: Float, y: Float, is_odd: Bool) -> Float:
    """`size` with the sign of x if `is_odd`; NaN where a finite negative x has no real power y."""
    is_complex = (x < 0) & (x >= -x.type.largest) & (trunc(y) != y)
    return select(is_complex, math.nan, select(is_odd, flip_sign(size, x), size))


def _refined(exponent: Pair, x: Float, y: Float) -> list[Float]:
    """y·log|x|, formed again for a subnormal x, and where the power is next to the largest number."""
    type_, a = x.type, abs(x)
    is_delicate = ((a < type_.smallest_normal) & (a > 0)) | (abs(exponent.hi - (type_.max_exponent + 1) * LN2) < 1)
    return rarely(is_delicate, [*finest_log_pair(*lift_subnormal(a)) * y], [*exponent])


def _any_power(x: Float, y: Float, exponent: Pair) -> Float:
    """x^y, given y·log|x| for a finite x other than 0."""
    type_, a, finite = x.type, abs(x), exp_of_pair(exponent)
    extreme = select(is_nan(x) | is_nan(y), math.nan, select((a == 0) ^ (y > 0), math.inf, 0))
    size = select((a > 0) & (a <= type_.largest), finite, extreme)
    is_one = (y == 0) | (x == 1) | ((a == 1) & (abs(y) > type_.largest))
    return select(is_one, 1, _for_any_base(size, x, y, _is_odd(y)))


def _times_power(factor: Pair, x: Float, y: Pair) -> Float:
    """factor·|x|^y, finite wherever the true value is. Where the power is 0 or infinite, it decides."""
    type_, logarithm = x.type, _log_of_size(x)
    is_one = (logarithm.hi == 0) | (y.hi == 0)
    exponent = Pair(*(select(is_one, 0, part) for part in logarithm * y))
    parts = exp_parts(exponent)
    hi, lo = factor * parts.power
    product = scale(hi + mad(hi + lo, parts.excess, lo), parts.exponent)
    beyond = flip_sign(select(exponent.hi < 0, 0, exponent.hi * math.inf), factor.hi)
    is_within = abs(exponent.hi) < (type_.max_exponent + 2 * type_.fraction_bits + 16) * LN2
    return select(is_one, factor.rounded(), select(is_within, product, beyond))


def _mixed_slope(x: Float, y: Float) -> Float:
    power = pow(x, y - 1)
    return select(power == 0, 0, power * (1 + xlogy(y, x)))


@kernel(derivative=[lambda x, y: select((y == 0) | (y == 1), 0, y * _slope_by_base(x, y - 1)), _mixed_slope])
def _slope_by_base(x: Float, y: Float) -> Float:
    """y·x^(y - 1), and 0 where y is 0."""
    size = _times_power(Pair(y, y.like(0)), x, exact_sum(y, -1))
    # A tiny y would lose bits in the product, but then |x|^y is 1.
    size = select(abs(y) < 2.0 ** -plain_octaves(y.type), y / abs(x), size)
    is_even = (trunc(y) == y) & ~_is_odd(y) & (abs(y) <= y.type.largest)
    return select(is_nan(x) | is_nan(y), math.nan, select(y == 0, 0, _for_any_base(size, x, y, is_even)))


@kernel(derivative=[_mixed_slope, lambda x, y: select(x == 0, 0, _slope_by_exponent(x, y) * log(x))])
def _slope_by_exponent(x: Float, y: Float) -> Float:
    """x^y·log(x), and 0 where x is 0 and y is not negative."""
    hi, lo = _log_of_size(x)
    size = _times_power(Pair(hi, select(abs(hi) <= x.type.largest, lo, 0)), x, Pair(y, y.like(0)))
    return select((x < 0) | is_nan(x) | is_nan(y), math.nan, select((x == 0) & (y >= 0), 0, size))


def _true_slope_by_base(m: Any, x: Real, y: Real) -> Real:
    if m.is_nan(x) or m.is_nan(y):
        return m.nan()
    if y == 0 or y == 1:
        return abs(y)
    if m.is_infinite(y):
        return m.copy_sign(abs(x) ** y * (m.inf() if abs(x) == 1 else 1), y)
    if m.is_regular(x):
        return y * x**y / x
    size = y * abs(x) ** (y - 1)
    return -size if m.is_signed(x) and m.is_integer(y / 2) else size


def _true_slope_by_exponent(m: Any, x: Real, y: Real) -> Real:
    if x < 0 or m.is_nan(x) or m.is_nan(y):
        return m.nan()
    if x == 0 and y >= 0:
        return m.zero()
    power = abs(x) ** y
    return power * m.log(x) if power else m.copy_sign(power, x - 1)


def _hard_powers(generator: Any, count: int, type_: Type) -> list[Any]:
    """Results all over the range and at its end, above all from bases near 1, some negative with whole exponents."""
    kind = generator.integers(6, size=count)
    octaves = generator.uniform(-1, 1, count) * (0.15 * (kind < 3) + type_.max_exponent * (kind == 3) + 3 * (kind > 3))
    x = (2**octaves).astype(type_.label)
    limit = type_.max_exponent + type_.fraction_bits + 2
    result_octaves = generator.uniform(-limit, limit, count) * (kind > 0) + (type_.max_exponent + 1) * (kind == 0)
    y = result_octaves / octaves
    return [x * (1 - 2 * (kind == 5)), y + (y.round() - y) * (kind == 5)]


@kernel(
    Facts(
        lambda m, x1, x2: x1**x2,
        SPECIAL,
        usual=[(0, 10), (-5, 5)],
        hard=_hard_powers,
        slopes=[_true_slope_by_base, _true_slope_by_exponent],
    ),
    derivative=[lambda x1, x2: _slope_by_base(x1, x2), lambda x1, x2: _slope_by_exponent(x1, x2)],
)
def pow(x1: Float, x2: Float) -> Float:
    """x1 to the power x2, with C's special cases. Exact for whole numbers, where the type holds the result."""
    exponent = precise_log_pair(abs(x1)) * x2
    is_unusual = is_not_positive_normal(x1) | ~(abs(exponent.hi) <= plain_octaves(x1.type) * LN2)
    exponent = Pair(*rarely(is_unusual, _refined(exponent, x1, x2), [*exponent]))
    return rarely(is_unusual, _any_power(x1, x2, exponent), exp_parts(exponent).value)
