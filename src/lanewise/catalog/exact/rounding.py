"""Rounding to a whole number. The result keeps the argument's type, and a zero keeps its sign."""

from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Facts, Float, Value
from lanewise.lang.ir import Kind
from lanewise.lang.values import apply

_USUAL = [(-100, 100)]
_SLOPES = [true_slope(lambda x: 0)]


def _flat(x: Float) -> Float:
    return unless_nan(0, x)


def _whole(direction: Kind, x: Value) -> Value:
    return apply(direction, x) if x.type.is_float else x


@kernel(Facts(lambda m, x: m.rint_floor(x), EXACT, _USUAL, slopes=_SLOPES), derivative=_flat, integers=True)
def floor(x: Value) -> Value:
    """The greatest whole number that is not above x."""
    return _whole("floor", x)


@kernel(Facts(lambda m, x: m.rint_ceil(x), EXACT, _USUAL, slopes=_SLOPES), derivative=_flat, integers=True)
def ceil(x: Value) -> Value:
    """The least whole number that is not below x."""
    return _whole("ceil", x)


@kernel(
    Facts(lambda m, x: m.rint_trunc(x), EXACT, _USUAL, symmetry="odd", slopes=_SLOPES), derivative=_flat, integers=True
)
def trunc(x: Value) -> Value:
    """x without its fraction: rounded towards 0."""
    return _whole("trunc", x)


@kernel(Facts(lambda m, x: m.rint(x), EXACT, _USUAL, symmetry="odd", slopes=_SLOPES), derivative=_flat, integers=True)
def round(x: Value) -> Value:
    """The nearest whole number, and the even one in a tie."""
    return _whole("round", x)
