"""The two bell curves that are the slopes of erf and of the normal distribution.

The square is kept as hi + lo, since the exponential turns its absolute error into a relative one.
"""

from typing import Any

from lanewise.catalog.elementary.exponentials import exp_of_pair
from lanewise.dispatch import kernel
from lanewise.lang import ROOT_PI, ROOT_TWO, Fitter, Float, Pair, Real, Rows, clamp, exact_product, table

_VANISHED = 40  # both curves round to 0 beyond this


def within_bell(x: Float) -> Float:
    """x, or a finite stand-in where a bell curve is 0, so that their product is no NaN."""
    return clamp(x, -_VANISHED, _VANISHED)


@table
def log_of_erf_factor(fit: Fitter) -> Rows:
    return [[fit.m.log(2 / fit.m.sqrt(fit.m.const_pi()))]]


def true_erf_slope(m: Any, x: Real) -> Real:
    return 2 * m.exp(-x * x) / m.sqrt(m.const_pi())


@kernel(derivative=lambda x: -2 * within_bell(x) * erf_slope(x))
def erf_slope(x: Float) -> Float:
    """2/√π·exp(-x²)."""
    hi, lo = exact_product(-x, x)
    (log_of_factor,) = log_of_erf_factor.constants(x)  # a factor above 1 cannot follow an underflow
    return exp_of_pair(Pair(hi, lo + log_of_factor))


def true_density(m: Any, x: Real) -> Real:
    return m.exp(-x * x / 2) / m.sqrt(2 * m.const_pi())


@kernel(derivative=lambda x: -within_bell(x) * density(x))
def density(x: Float) -> Float:
    """φ(x), the density of the standard normal distribution."""
    return exp_of_pair(exact_product(x * -0.5, x)) * (1 / (ROOT_TWO * ROOT_PI))
