"""Exponentials, logarithms, powers and the hyperbolic functions."""

from lanewise.catalog.elementary.exponentials import exp
from lanewise.catalog.elementary.logarithms import log

__all__ = ["exp", "log"]
