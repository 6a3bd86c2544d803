"""The natural logarithm.

With x = 2ⁿ·(1 + f) and 1 + f between √½ and √2, log(x) = n·ln 2 + f + f²·P(f).
"""

import math

from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    ROOT_TWO,
    SPECIAL,
    Bool,
    Facts,
    Float,
    Polynomial,
    bits,
    by_type,
    from_bits,
    mad,
    rarely,
    select,
    shift_right_unsigned,
    small_to_float,
    split,
)

_CURVE = Polynomial(
    "log_curve",
    lambda m, f: (m.log1p(f) - f) / f**2,
    on=(-0.2929, 0.4143),
    size=lambda m, f: m.log1p(f) / f**2,
    float32=8,
    float64=19,
)


def is_positive_normal(x: Float) -> Bool:
    return (x >= x.type.smallest_normal) & (x < math.inf)


def split_exponent(x: Float) -> tuple[Float, Float]:
    """n and m, with x = 2ⁿ·m and √½ ≤ m < √2, for a positive normal x."""
    type_, start = x.type, x.type.encode(ROOT_TWO / 2)
    shifted = bits(x) + (type_.encode(1) - start)
    n = small_to_float(shift_right_unsigned(shifted, type_.fraction_bits) - type_.max_exponent)
    return n, from_bits((shifted & (1 << type_.fraction_bits) - 1) + start)


def _log_of_parts(n: Float, m: Float) -> Float:
    f = m - 1
    hi, lo = split(LN2, m.type, spare_bits=m.type.bits - m.type.fraction_bits)
    return mad(n, hi, f + mad(_CURVE(f), f * f, n * lo))


@kernel(
    Facts(lambda m, x: m.log(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: 1 / x]), derivative=lambda x: 1 / x
)
def log(x: Float) -> Float:
    """The natural logarithm."""
    lift = by_type(x, float32=24, float64=53)
    n, m = split_exponent(x * 2**lift)
    beyond = select(x == 0, -math.inf, select(x < 0, math.nan, x))
    unusual = select((x > 0) & (x < 1), _log_of_parts(n - lift, m), beyond)
    return rarely(~is_positive_normal(x), unusual, _log_of_parts(*split_exponent(x)))
