"""Exponentials, logarithms, powers and the hyperbolic functions."""

from lanewise.catalog.elementary.entropies import entr, xlog1py, xlogy
from lanewise.catalog.elementary.exponentials import exp, exp2, expm1
from lanewise.catalog.elementary.hyperbolic import cosh, sinh
from lanewise.catalog.elementary.hyperbolic_tangent import tanh
from lanewise.catalog.elementary.hypotenuse import hypot
from lanewise.catalog.elementary.inverse_hyperbolic import acosh, asinh, atanh
from lanewise.catalog.elementary.log_sums import logaddexp
from lanewise.catalog.elementary.logarithms import log, log1p, log2, log10
from lanewise.catalog.elementary.powers import pow
from lanewise.catalog.elementary.roots import cbrt, rsqrt, sqrt

__all__ = [
    "acosh", "asinh", "atanh", "cbrt", "cosh", "entr", "exp", "exp2", "expm1", "hypot", "log", "log1p", "log2",
    "log10", "logaddexp", "pow", "rsqrt", "sinh", "sqrt", "tanh", "xlog1py", "xlogy",
]  # fmt: skip
