"""Products with a logarithm that are 0 where the factor is 0, as entropies and likelihoods need them.

Each is a plain product with our own logarithm. Near the largest number it is formed again from a hi + lo logarithm,
so that it overflows only where it should. entr raises a subnormal x first, and lowers the product through its bits.
"""

import math
from collections.abc import Callable
from typing import Any

from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.elementary.logarithms import log, log1p, one_plus, rounded_log
from lanewise.catalog.slopes import near_root, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import (
    COMPOUND,
    LN2,
    Bool,
    Facts,
    Float,
    Pair,
    Real,
    Type,
    is_not_positive_normal,
    lift_subnormal,
    mad,
    over_smallest_normal,
    quotient,
    rarely,
    select,
    steady_product,
    times_smallest_normal,
)


def _is_finite(x: Float) -> Bool:
    return abs(x) <= x.type.largest


def _product(x: Float, y: Float, logarithm: Float, precise: Callable[[Float], Pair]) -> Float:
    """x times a logarithm of y. Near the largest number, `precise(y)` decides whether it overflows."""
    product = select((x == 0) & (y == y), 0, steady_product(x, logarithm))
    is_large, quarter = abs(product) > x.type.largest / 2, steady_product(x, 0.25)
    is_close = is_large & (abs(steady_product(quarter, logarithm)) < x.type.largest / 2)
    # The other lanes get 1, or their subnormal numbers would be slow.
    again = (precise(select(is_close, y, 1)) * select(is_close, quarter, 1)).rounded() * 4
    return rarely(is_large, rarely(is_close, again, product), product)


def _over(x: Float, bottom: Float, ratio: Float) -> Float:
    """`ratio`, which is x/bottom, but +0 where x is 0. It keeps its slope by x there, wherever it has one."""
    return select((x == 0) & (bottom == 0), 0, select(x == 0, ratio + 0, ratio))


def _facts(logarithm: str, pole: int, usual: tuple[float, float]) -> Facts:
    """Of x times gmpy2's function `logarithm` of y, which is -inf at y = `pole`."""

    def exact(m: Any, x: Real, y: Real) -> Real:
        return m.zero() if x == 0 and not m.is_nan(y) else x * getattr(m, logarithm)(y)

    def by_x(m: Any, x: Real, y: Real) -> Real:
        return x if m.is_nan(x) else m.zero() if x == 0 and y <= pole else getattr(m, logarithm)(y)

    def by_y(m: Any, x: Real, y: Real) -> Real:
        return m.zero() if x == 0 and not m.is_nan(y) else x / (y - pole if pole else y)

    def near_overflow(generator: Any, count: int, type_: Type) -> list[Any]:
        """Products, and for the derivative quotients, within a few ULP of the largest number."""
        octaves = generator.uniform(1.5, 8, count) * generator.choice([-1, 1], count)
        is_quotient = generator.integers(2, size=count)
        octaves = is_quotient * -abs(octaves - 1.5) / 4 + (1 - is_quotient) * octaves
        share = is_quotient * 2**octaves + (1 - is_quotient) / abs(octaves * math.log(2))
        return [type_.largest * share, 2**octaves + pole]

    return Facts(exact, COMPOUND, usual=[(0, 10), usual], hard=near_overflow, slopes=[by_x, by_y])


@kernel(
    _facts("log", pole=0, usual=(0, 10)),
    derivative=[lambda x, y: unless_nan(select((x == 0) & (y <= 0), 0, log(y)), x), lambda x, y: _over(x, y, x / y)],
    near_zero="products",
)
def xlogy(x: Float, y: Float) -> Float:
    """x·log(y), and 0 where x is 0 unless y is NaN."""
    return _product(x, y, log(y), lambda y: log_pair(*lift_subnormal(y)))


@kernel(derivative=[lambda x, y: 1 / (1 + y), lambda x, y: select(x == 0, 0, -_xlog1py_by_y(x, y) / (1 + y))])
def _xlog1py_by_y(x: Float, y: Float) -> Float:
    """x/(1 + y). Near the largest number, the rounding of 1 + y must not decide about overflow."""
    ratio = x / (1 + y)
    precise = quotient(x * 0.25, one_plus(y)).rounded() * 4
    is_close = _is_finite(x * 0.5 / (1 + y)) & (abs(y) < 1)
    return _over(x, 1 + y, rarely(abs(ratio) > x.type.largest / 2, select(is_close, precise, ratio), ratio))


@kernel(
    _facts("log1p", pole=-1, usual=(-0.9, 10)),
    derivative=[lambda x, y: unless_nan(select((x == 0) & (y <= -1), 0, log1p(y)), x), _xlog1py_by_y],
    near_zero="products",
)
def xlog1py(x: Float, y: Float) -> Float:
    """x·log(1 + y), and 0 where x is 0 unless y is NaN."""
    # A pair must stay well below the largest number.
    return _product(x, y, log1p(y), lambda y: log_pair(one_plus(y).scaled(1 / 16), octaves=y.like(4)))


@kernel(
    Facts(
        lambda m, x: -m.inf() if x < 0 else m.zero() if x == 0 else -x * m.log(x),
        COMPOUND,
        usual=[(0, 1)],
        slopes=[lambda m, x: -1 - m.log(x)],
        slope_scale=near_root(1 / math.e),
    ),
    derivative=lambda x: -1 - log(x),
)
def entr(x: Float) -> Float:
    """-x·log(x), a term of an entropy. It is 0 at 0, and -inf below."""
    is_unusual = is_not_positive_normal(x)
    y = rarely(is_unusual, over_smallest_normal(select(x > 0, x, 0)), x)
    usual = -y * rounded_log(y)  # the logarithm is finite for any bits, 0 included
    of_subnormal = times_smallest_normal(mad(y, -x.type.min_exponent * LN2, usual))
    return rarely(is_unusual, select((x >= 0) & (x < 1), of_subnormal, unless_nan(-math.inf, x)), usual)
