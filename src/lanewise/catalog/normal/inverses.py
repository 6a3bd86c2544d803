"""The inverses of erf, erfc and the normal distribution function.

Each is, but for a sign and a factor, the y ≥ 0 with erfc(y) = q, or erf(y) = a = 1 - q. y is fitted as a function
of q, with a piece or two for each octave, so that no logarithm is needed. Only below the last octave is it fitted
as a function of -log(q).

The slope is √π/2·exp(y²), but the rounding of y would show hundreds of times over in that. So q times the slope
is fitted in the same way as y.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.normal.bells import true_density, true_erf_slope
from lanewise.catalog.normal.tangents import Tangents
from lanewise.dispatch import kernel
from lanewise.lang import (
    ROOT_TWO,
    SPECIAL,
    Exact,
    Facts,
    Fit,
    Float,
    Octaves,
    Operand,
    Piece,
    Real,
    Type,
    at_most,
    flip_sign,
    lift_subnormal,
    rarely,
    select,
    steady_product,
)

_HALF = Fraction(1, 2)
_LIFT = 4  # y is fitted times this, so that its lo part keeps some bits where y is nearly subnormal
_CONVERGED = 2.0**-48  # Newton's method leaves the square of such a step


def _true_root(m: Any, a: Real, q: Real) -> Real:
    """y, by Newton's method from a float's guess."""
    from statistics import NormalDist

    if not q > 0:
        return m.inf() if q == 0 else m.nan()
    y = m.mpfr(abs(NormalDist().inv_cdf(max(float(q) / 2, math.ulp(0))))) / m.sqrt(2)
    while True:
        # erfc is solved through its logarithm, which is near enough a parabola for any guess to do.
        miss = a - m.erf(y) if a < q else (tail := m.erfc(y)) * m.log(tail / q)
        y += (step := miss / true_erf_slope(m, y))
        if abs(step) <= _CONVERGED * y:
            return y


def _true_erfinv(m: Any, x: Real) -> Real:
    return m.copy_sign(_true_root(m, abs(x), 1 - abs(x)), x)


def _true_erfcinv(m: Any, x: Real) -> Real:
    return m.copy_sign(_true_root(m, abs(1 - x), min(x, 2 - x)), 1 - x)


def _true_ndtri(m: Any, p: Real) -> Real:
    return 0 - m.sqrt(2) * _true_erfcinv(m, 2 * p)


@dataclass(frozen=True)
class _OctavesToOne(Octaves):
    """The piece below 1 is measured from 1, where y is 0, and serves for 1 itself too."""

    def pieces(self, type_: Type) -> list[Piece]:
        last = Piece(1 - _HALF / self.per_octave, Fraction(1), Fraction(1))
        return [piece if piece.high < 1 else last for piece in super().pieces(type_)]


_LEAST_NEAR = 2.0**-15
_NEAR32 = _OctavesToOne(16, per_octave=1, start=_LEAST_NEAR)
_NEAR64 = _OctavesToOne(32, per_octave=2, start=_LEAST_NEAR)  # 16 longer rows would hold a GPU up
_FAR32, _FAR64 = Octaves(8, per_octave=2, start=8), Octaves(16, per_octave=2, start=8)


class _Area(NamedTuple):
    """An argument as q, and its exact distance from a piece's point if q itself was rounded."""

    q: Float
    distance: Callable[[Float], Float] | None = None

    @staticmethod
    def of_erf(x: Float) -> "_Area":
        return _Area(1 - abs(x), lambda point: (1 - point) - abs(x))

    @staticmethod
    def of_erfc(x: Float) -> "_Area":
        return _Area(at_most(x, 2 - x))


class _OfRoot:
    """A function `of(m, y, q)`. `float32` and `float64` are its degrees by q, and by -log(q)."""

    def __init__(
        self, name: str, of: Exact, *, float32: tuple[int, int], float64: tuple[int, int], short_terms: int = 0
    ) -> None:
        def near(m: Any, q: Real) -> Real:
            return of(m, _true_root(m, 1 - q, q), q)

        def far(m: Any, minus_log: Real) -> Real:
            return near(m, m.exp(-minus_log))

        pieces = partial(Tangents, short_terms=short_terms)
        self._near = pieces(f"{name}_near", near, float32=Fit(_NEAR32, float32[0]), float64=Fit(_NEAR64, float64[0]))
        self._far = pieces(f"{name}_far", far, float32=Fit(_FAR32, float32[1]), float64=Fit(_FAR64, float64[1]))

    def __call__(self, area: _Area, *, at_end: Operand) -> Float:
        q = area.q
        logarithm = log_pair(*lift_subnormal(q))
        far = self._far(-logarithm.hi, lambda point: -logarithm.hi - point - logarithm.lo).rounded()
        beyond = select(q > 0, far, select(q == 0, at_end, math.nan))
        return rarely(q < _LEAST_NEAR, beyond, self._near(q, area.distance).rounded())


_ROOT = _OfRoot("erfinv", lambda m, y, q: y * _LIFT, float32=(9, 6), float64=(15, 14), short_terms=3)
_DEVIATE = _OfRoot("ndtri", lambda m, y, q: m.sqrt(2) * y * _LIFT, float32=(9, 6), float64=(15, 14), short_terms=3)
_SLOPE_TIMES_Q = _OfRoot("erfinv_slope", lambda m, y, q: q / true_erf_slope(m, y), float32=(9, 7), float64=(15, 16))


def _signed(root: _OfRoot, area: _Area, sign_of: Float) -> Float:
    return root(area, at_end=math.inf) * flip_sign(sign_of.like(1 / _LIFT), sign_of)


def _slope(area: _Area, times: Operand = 1) -> Float:
    return _SLOPE_TIMES_Q(area, at_end=1) * times / abs(area.q)


@kernel(derivative=lambda x: 2 * erfinv(x) * erfinv_slope(x) ** 2)
def erfinv_slope(x: Float) -> Float:
    """√π/2·exp(erfinv(x)²)."""
    return _slope(_Area.of_erf(x))


@kernel(
    Facts(
        _true_erfinv,
        SPECIAL,
        usual=[(-1, 1)],
        symmetry="odd",
        slopes=[lambda m, x: 1 / true_erf_slope(m, _true_erfinv(m, x))],
    ),
    derivative=erfinv_slope,
)
def erfinv(x: Float) -> Float:
    """The y for which erf(y) = x. It is ±inf at ±1, and NaN beyond."""
    return flip_sign(steady_product(_ROOT(_Area.of_erf(x), at_end=math.inf), 1 / _LIFT), x)  # may be subnormal


@kernel(derivative=lambda x: 2 * erfcinv(x) * erfcinv_slope(x) ** 2)
def erfcinv_slope(x: Float) -> Float:
    """-√π/2·exp(erfcinv(x)²)."""
    return -_slope(_Area.of_erfc(x))


@kernel(
    Facts(_true_erfcinv, SPECIAL, usual=[(0, 2)], slopes=[lambda m, x: -1 / true_erf_slope(m, _true_erfcinv(m, x))]),
    derivative=erfcinv_slope,
)
def erfcinv(x: Float) -> Float:
    """The y for which erfc(y) = x. It is +inf at 0, -inf at 2, and NaN beyond those."""
    return _signed(_ROOT, _Area.of_erfc(x), sign_of=1 - x)


@kernel(derivative=lambda p: ndtri(p) * ndtri_slope(p) ** 2)
def ndtri_slope(p: Float) -> Float:
    """1/φ(ndtri(p))."""
    return _slope(_Area.of_erfc(p + p), times=2 * ROOT_TWO)


@kernel(
    Facts(_true_ndtri, SPECIAL, usual=[(0, 1)], slopes=[lambda m, p: 1 / true_density(m, _true_ndtri(m, p))]),
    derivative=ndtri_slope,
)
def ndtri(p: Float) -> Float:
    """The normal quantile: the x for which ndtr(x) = p. It is -inf at 0, +inf at 1, and NaN beyond those."""
    return _signed(_DEVIATE, _Area.of_erfc(p + p), sign_of=p - _HALF)
