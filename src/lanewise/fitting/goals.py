"""A user's exact function, and how near to it a kernel is to come."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import gmpy2
import mpmath
import numpy as np

from lanewise.lang.tables import Real
from lanewise.lang.types import Type

BITS = 128
"""The least precision that the function is called in."""
_MANY_BITS, _HIGHEST_CANCELLING_POWER = 512, 4
_MOST_STEPS, _ULP_FOR_FLOATS = 8, 16


def neighbour(x: float, towards: float, type_: Type) -> float:
    scalar = np.dtype(type_.label).type
    with np.errstate(all="ignore"):
        return float(np.nextafter(scalar(x), scalar(towards)))


def nearest(x: float, type_: Type) -> float:
    """The nearest finite value of the type."""
    return type_.decode(type_.encode(min(max(x, -type_.largest), type_.largest)))


def _to_mpmath(x: Real) -> Any:
    return mpmath.mpf(x) if isinstance(x, float) else mpmath.mpf(tuple(map(int, x.as_mantissa_exp())))


def _from_mpmath(y: Any) -> Real:
    sign, mantissa, exponent, _ = y._mpf_
    exponent = min(max(exponent, -(1 << 20)), 1 << 20)  # far beyond float64, but within MPFR's range
    return gmpy2.mpfr(-mantissa if sign else mantissa) * gmpy2.exp2(exponent)


@dataclass(frozen=True)
class Goal:
    """An error is allowed if it is within `ulp`, or within `atol`."""

    name: str
    function: Callable[[Any], Any]
    low: float
    high: float
    ulp: float
    atol: float

    def fail(self, x: Real, why: str) -> NoReturn:
        raise ValueError(f"cannot approximate {self.name} at x = {float(x):.15g}: {why}")

    def __call__(self, x: Real) -> Real:
        """The true value, which is real and finite. Terms such as exp(x) - 1 cancel near 0, and get more bits there."""
        bits = max(BITS, 1 << (_HIGHEST_CANCELLING_POWER * max(-gmpy2.get_exp(gmpy2.mpfr(x)), 0) + 64).bit_length())
        if bits > _MANY_BITS and self.low <= 0 <= self.high:  # so many are slow, and needless if f has met f(0) by then
            with contextlib.suppress(ValueError):
                y, at_zero = self._value(x, _MANY_BITS), self._value(0.0, BITS)
                if abs(y - at_zero) <= max(abs(at_zero) * 2**-64, self.atol * 2**-8):
                    return y
        return self._value(x, bits)

    def _value(self, x: Real, bits: int) -> Real:
        with mpmath.workprec(bits):
            try:
                y = self.function(_to_mpmath(x))
            except (ArithmeticError, ValueError) as error:
                self.fail(x, f"it raises {error!r}. Leave a pole out of the range, or return the limit there")
            except TypeError as error:
                raise TypeError(f"{self.name} must take one mpmath number, as mpmath.exp does ({error})") from error
            if not isinstance(y, numbers.Complex) and not hasattr(y, "_mpf_"):
                raise TypeError(f"{self.name} must return an mpmath number, not {type(y).__name__}")
            y = +mpmath.mpmathify(y)
        if y.imag:
            self.fail(x, f"its value {mpmath.nstr(y)} is complex. Narrow the range, or take the real part")
        if mpmath.isnan(y):
            self.fail(x, "its value is NaN. Narrow the range to where it is defined")
        if mpmath.isinf(y):
            self.fail(x, "it has a pole, where it is infinite. End the range short of it")
        if not y and not self.atol:
            self._fail_at_root(x)
        return _from_mpmath(y.real)

    def _fail_at_root(self, x: Real) -> NoReturn:
        advice = "Pass a larger atol=" if self.atol else "Pass atol= to allow an absolute error"
        self.fail(x, f"it has a root, next to which a bound in ULP cannot be kept. {advice}")

    def fail_where_rough(self, x: float) -> NoReturn:
        """Tells why pieces dwindle at x, from how the function's size changes on the way there."""
        before = max(x - abs(x) * 2**-20, self.low)
        here, there = abs(self(x)), abs(self(before))
        if here > 1.25 * there:
            self.fail(x, "it has a pole, where it grows without bound. End the range short of it")
        if there > 4 * here:
            self._fail_at_root(x)
        self.fail(
            x,
            "it has a jump or a kink, or is noisy. Approximate each side and join them with lw.where; "
            "and compute it with mpmath throughout, not with floats",
        )

    def refuse_floats(self, places: Iterable[float]) -> None:
        """A function that computes in floats is too noisy to fit, unless the bound is loose. It may be a step."""
        with mpmath.workprec(BITS):
            floats = {y for x in places if isinstance(y := self.function(mpmath.mpf(x)), float)}
        if len(floats) > _MOST_STEPS and self.ulp < _ULP_FOR_FLOATS and not self.atol:
            raise ValueError(
                f"cannot approximate {self.name}: it returns floats, whose own errors would use up the bound. "
                f"Write it with mpmath's functions, or allow ulp={_ULP_FOR_FLOATS} or more"
            )

    def ends(self, type_: Type) -> tuple[float, float]:
        """The range's ends as the type rounds them, so that both count as inside; or inwards, if it must be.

        The first is the greater if the type has no value there.
        """
        if self.low > type_.largest or self.high < -type_.largest:
            return math.inf, -math.inf

        def end(x: float, inwards: float) -> float:
            rounded = nearest(x, type_)
            try:
                self(rounded)
            except ValueError:
                if self.low <= rounded <= self.high:
                    raise
                return neighbour(rounded, inwards, type_)
            return rounded

        return end(self.low, math.inf), end(self.high, -math.inf)
