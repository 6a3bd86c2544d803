"""Exponentials, logarithms, powers and the hyperbolic functions."""

from lanewise.catalog.elementary.exponentials import exp, exp2
from lanewise.catalog.elementary.logarithms import log

__all__ = ["exp", "exp2", "log"]
